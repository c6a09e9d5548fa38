.PHONY: dist test-launch lint-docker

dist: z3
	scripts/with-ros scripts/dist dist

# Needs a full ROS 2 installation, sourced. The tests with Nav2 also need TurtleBot3's packages.
test-launch: z3
	$(ISOLATED) python3 -m pytest test/launch $(PYTEST_ARGS)

lint: lint-docker
lint-docker:
	scripts/linter hadolint docker/Dockerfile

# The test of the archive runs without a network.
.PHONY: bom-modules
test-graph: bom-modules
bom-modules:
	@go list -deps ./scripts/bom >/dev/null
