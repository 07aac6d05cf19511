EXTRA_DIST += bench/weights/flows.py bench/weights/main.py bench/weights/partitioners.py \
	bench/weights/picture.py

BENCHMARKS += bench-weights
bench-weights: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/weights/main.py

EXTRA_PROGRAMS += bench/weights/costs
bench_weights_costs_SOURCES = bench/weights/costs.c bench/weights/codes.c bench/weights/codes.h
bench_weights_costs_LDADD = src/advisor/libadvisor.la src/qlearn/libqlearn.la
BENCHMARKS += bench-costs
COSTS_FLAGS = 16
bench-costs: bench/weights/costs$(EXEEXT)
	bench/weights/costs$(EXEEXT) $(COSTS_FLAGS)

# After a change to the advisor or the forecast: rewrites the table and picture of docs/weights.md.
.PHONY: docs-weights
docs-weights: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/weights/main.py $(srcdir)/docs/weights.md
