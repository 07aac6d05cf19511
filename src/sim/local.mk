noinst_LTLIBRARIES += src/sim/libsim.la
src_sim_libsim_la_SOURCES = \
	src/sim/cli.c src/sim/cli.h \
	src/sim/mapper.c src/sim/mapper.h \
	src/sim/job.h \
	src/sim/models/model.c src/sim/models/model.h \
	src/sim/models/scene.c src/sim/models/scene.h \
	src/sim/models/models_for_tuning.c \
	src/sim/models/models_held_out.c \
	src/sim/score/advised.c src/sim/score/advised.h \
	src/sim/score/evaluation.c src/sim/score/evaluation.h \
	src/sim/score/hindsight.c src/sim/score/hindsight.h \
	src/sim/score/play.c src/sim/score/play.h \
	src/sim/trace/builder.c src/sim/trace/builder.h \
	src/sim/trace/fields.c src/sim/trace/fields.h \
	src/sim/trace/formats.h \
	src/sim/trace/header.c src/sim/trace/header.h \
	src/sim/trace/input.c src/sim/trace/input.h \
	src/sim/trace/read.c \
	src/sim/trace/table.c \
	src/sim/trace/trace.c src/sim/trace/trace.h \
	src/sim/trace/trace_job.c src/sim/trace/trace_job.h \
	src/sim/trace/vt.c \
	src/sim/trace/warpx.c
src_sim_libsim_la_CPPFLAGS = $(AM_CPPFLAGS) $(BROTLI_CFLAGS)
src_sim_libsim_la_LIBADD = $(BROTLI_LIBS) $(CSV_LIBS) $(JANSSON_LIBS) -lm
SIM_LIBS = src/sim/libsim.la src/options/liboptions.la src/output/liboutput.la \
	src/gather/libscored.la src/advisor/libadvisor.la src/qlearn/libqlearn.la

bin_PROGRAMS += qremap-sim
qremap_sim_SOURCES = \
	src/sim/compare.c \
	src/sim/main.c \
	src/sim/plot.c src/sim/plot.h \
	src/sim/replay.c \
	src/sim/results.c \
	src/sim/study.c src/sim/study.h
qremap_sim_LDADD = src/sim/mdp/libmdp.la $(SIM_LIBS)
dist_man_MANS += src/sim/qremap-sim.1

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_advised tests/unit/test_hindsight tests/unit/test_situations
TESTS += tests/unit/test_advised tests/unit/test_hindsight tests/unit/test_situations
tests_unit_test_advised_LDADD = $(SIM_LIBS) $(CMOCKA_LIBS)
tests_unit_test_advised_LDFLAGS = -Wl,--wrap=advisor_job_create,--wrap=advisor_step \
	-Wl,--wrap=advisor_ask,--wrap=advisor_expect_weights
tests_unit_test_hindsight_LDADD = $(SIM_LIBS) $(CMOCKA_LIBS)
tests_unit_test_situations_SOURCES = tests/unit/test_situations.c \
	tests/unit/trial.c tests/unit/trial.h
tests_unit_test_situations_LDADD = $(SIM_LIBS) $(CMOCKA_LIBS)
tests_unit_test_situations_LDFLAGS = -Wl,--wrap=scored_step,--wrap=scored_remapped
endif

EXTRA_DIST += tests/fuzz/refusal.h
EXTRA_DIST += bench/advice.py bench/replay.py
# RECORDING is the folder of the public trace that docs/simulator.md names.
ADVICE = $(PYTHON) $(srcdir)/bench/advice.py $(RECORDING:%=--recording=%) ./qremap-sim
BENCHMARKS += bench-advice bench-replay
bench-advice: qremap-sim$(EXEEXT)
	$(ADVICE)
bench-replay: qremap-sim$(EXEEXT)
	$(PYTHON) $(srcdir)/bench/replay.py ./qremap-sim $(REPLAY_FLAGS)

# After a change to the advisor: rewrites the tables of docs/simulator.md, and the picture.
.PHONY: docs-advice
docs-advice: qremap-sim$(EXEEXT)
	$(ADVICE) $(srcdir)/docs/simulator.md
	./qremap-sim compare multi-phase --remap-steps 3 --plot $(srcdir)/docs/advice.svg
