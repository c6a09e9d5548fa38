.PHONY: test-msgs

test: test-msgs

# The codec against rclpy, for every type.
test-msgs:
	scripts/with-ros go test -count=1 -tags ros -run Rclpy ./pkg/msgs
