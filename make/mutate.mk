.PHONY: test-coverage mutate fuzz

test: test-coverage

# Each of these packages must run every one of its statements in its own tests.
test-coverage:
	@mkdir -p build
	go test -coverprofile build/coverage.out ./pkg/gate ./pkg/policy ./pkg/fallback
	@awk '$$2 > 0 && $$3 == "0" { print "not covered: " $$1; missed = 1 } END { exit missed }' build/coverage.out

# It runs on a copy of the tree, so you can go on editing. `make mutate MUTATE=pkg/gate` does one part.
MUTATE ?= pkg/gate pkg/policy pkg/fallback internal/geom internal/sweep config/policies
mutate: z3
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$$copy" && \
	cd "$$copy" && GOFLAGS="$$GOFLAGS -trimpath" go run -tags z3 ./test/mutate $(MUTATE)

# `make fuzz FUZZ=pkg/msgs FUZZTIME=1m` does one package. A failure does not stop the other targets.
FUZZ ?= .
FUZZTIME ?= 10m
fuzz: z3
	@targets=$$(grep -rHo --include='*_test.go' '^func Fuzz\w*' $(FUZZ) | sed 's/:func /:/' | sort) && test -n "$$targets" && \
	for target in $$targets; do \
		echo "$$target"; \
		go test -tags z3 "./$$(dirname "$$target")" -run '^$$' -fuzz "^$${target##*:}$$" -fuzztime $(FUZZTIME) || failed="$$failed $$target"; \
	done && test -z "$$failed" || { echo "failed:$$failed"; exit 1; }
