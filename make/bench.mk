.PHONY: bench bench-core bench-graph bench-topics bench-arm-graph soak endurance probe

# Run these on a quiet machine. Each figure from the graph is printed beside its target, and a miss fails the run.
bench: bench-core bench-graph

bench-core:
	go test -run '^$$' -bench . -benchmem ./internal/core ./pkg/gate ./pkg/perception

bench-graph: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) relay-ratio obstacle cloud

# Every topic and service at its usual size or rate, and at ten times that. About 5 minutes.
bench-topics: probe
	$(ISOLATED) build/bench -trials 20 $(BENCH_ARGS) topics services start

# An arm's action, topic and gripper, likewise. About a minute and a half.
bench-arm-graph: probe
	$(ISOLATED) build/bench -trials 20 $(BENCH_ARGS) arm

# About 15 minutes.
soak: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) signals suspensions load

# 30 minutes at 200 Hz, with clouds.
endurance: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) endurance

probe: build
	scripts/with-ros go build -trimpath -tags ros -o build/bench ./test/bench
