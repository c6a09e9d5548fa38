.PHONY: demo campaign campaign-features test-demo

# The demo checks its own story against the ground truth, so it is a test too.
test: test-demo
demo test-demo:
	@scripts/demo

# `make campaign SEED=N TRACE=out/episode.png` replays one episode step by step.
EPISODES ?= 10000
SEED ?= 1
POLICY ?= drive
MAPS ?= $(wildcard $(foreach map,turtlebot3_world depot warehouse,../shared/data/ros/maps/$(map).yaml))
campaign:
	go run ./test/campaign -episodes $(EPISODES) -seed $(SEED) -policy $(POLICY) $(if $(TRACE),-trace $(TRACE)) $(MAPS)

campaign-features:
	go test ./internal/campaign -v -run 'KeepOut|ZonesSpeed|MovingReturns|EachKind' -episodes 100
