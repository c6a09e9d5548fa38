.PHONY: test-msgs fuzz-msgs

test: test-msgs

# The codec against rclpy, for every type.
test-msgs:
	scripts/with-ros go test -count=1 -tags ros -run Rclpy ./pkg/msgs

fuzz-msgs:
	go test ./pkg/msgs -run '^$$' -fuzz FuzzUnmarshal -fuzztime 1m
