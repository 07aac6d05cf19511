EXTRA_DIST += bench/cluster/jobs.py bench/cluster/cluster.py bench/cluster/bars.py

# It takes an hour, so `make bench` leaves it out.
.PHONY: bench-cluster
bench-cluster: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/cluster/cluster.py $(CLUSTER_FLAGS)
