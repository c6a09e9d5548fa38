.PHONY: test-gazebo

test-gazebo: build
	scripts/with-gazebo true
	$(ISOLATED) python3 -m pytest test/gazebo $(PYTEST_ARGS)
