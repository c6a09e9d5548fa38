# The arm against Pinocchio, and its timings. Both use the meshes of example-robot-data, so they stay out of `make test`.
.PHONY: test-arm-oracle bench-arm
ARM_ORACLE ?= out/oracle

$(ARM_ORACLE)/installed: test/oracle/requirements.txt
	python3 -m venv $(ARM_ORACLE)
	$(ARM_ORACLE)/bin/pip install --quiet --requirement $<
	touch $@

# CASES=100 is a quick look for violations, with too few cases to judge the share admitted: the UR5's is then 35 of 37.
# The full 2,500 for each of five arms, and 250 retreats, take about a quarter of an hour of one core.
test-arm-oracle: $(ARM_ORACLE)/installed
	go build -o $(ARM_ORACLE)/probe ./test/oracle/probe
	PROBE=$(ARM_ORACLE)/probe $(ARM_ORACLE)/bin/python -m pytest --quiet --capture=no test/oracle/check_arms.py

bench-arm: $(ARM_ORACLE)/installed
	AMENT_PREFIX_PATH=$$(realpath $(ARM_ORACLE)/lib/python*/site-packages/cmeel.prefix) go test -run '^$$' -bench . ./internal/arm
