EXTRA_DIST += bench/cluster/jobs.py bench/cluster/main.py bench/cluster/picture.py

# It takes an hour, so `make bench` leaves it out.
.PHONY: bench-cluster
bench-cluster: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/cluster/main.py $(CLUSTER_FLAGS)
