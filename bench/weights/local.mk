EXTRA_DIST += bench/weights/flows.py bench/weights/main.py bench/weights/partitioners.py \
	bench/weights/picture.py

BENCHMARKS += bench-weights
bench-weights: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/weights/main.py

# After a change to the advisor or the forecast: rewrites the table and picture of docs/weights.md.
.PHONY: docs-weights
docs-weights: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/weights/main.py $(srcdir)/docs/weights.md
