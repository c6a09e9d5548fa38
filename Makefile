# `make demo` shows it, `make test` checks it. More targets are in make/.
.DEFAULT_GOAL := build
.PHONY: build cli z3 test test-go test-graph test-network lint

# Runs a command with ROS, cut off from every real robot.
ISOLATED := scripts/with-ros scripts/isolate
ROS_PACKAGES := ./internal/ros/... ./internal/node/... ./internal/deadman/...
SHELL_SCRIPTS = $(shell git grep -lE '^\#!/usr/bin/env (ba)?sh')

build: z3
	scripts/build-binaries bin

# The command line needs no ROS.
cli: z3
	go build -trimpath -tags z3 -o bin/ ./cmd/shield

z3:
	@scripts/setup-z3

test: test-go test-graph test-network

test-go: z3
	go test -tags z3 ./...

# The graph tests mostly wait, so several run at once, each in a DDS domain of its own.
test-graph: build
	$(ISOLATED) go test -trimpath -tags ros $(ROS_PACKAGES)
	$(ISOLATED) python3 -m pytest $$(scripts/with-ros python3 -c 'import xdist; print("-n 3")' 2>/dev/null) $(PYTEST_ARGS)

# It adds a network interface, which the other tests must not see.
test-network: build
	$(ISOLATED) python3 -m pytest test/network $(PYTEST_ARGS)

lint: z3
	scripts/with-ros scripts/linter golangci-lint run --build-tags ros,z3
	scripts/linter ruff check
	scripts/linter ruff format --check
	scripts/linter mypy launch/*.py
	scripts/linter shellcheck $(SHELL_SCRIPTS)

include $(wildcard make/*.mk)
