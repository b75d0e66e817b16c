# Every target installs the tools that it needs, through hack/with-tools.
MVN := hack/with-tools mvn
GENERATED := target/kubernetes/*.coral-operator.io-v1.yml
# The sandbox is test code, so it runs on the test class path.
SANDBOX = hack/with-tools java @hack/sandbox.jvm-flags \
	-cp target/test-classes:target/classes:"$$(cat target/test-classpath.txt)" \
	io.coraloperator.sandbox

.PHONY: help build check test test-system test-live demo sandbox bench dist crds reference format sandbox-classes \
	in-process-tests end-to-end-tests

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 13

build: ## Build target/quarkus-app/quarkus-run.jar and target/bin/kubectl-coral
	$(MVN) --quiet package -Dmaven.test.skip

check: ## Check format and lint, and run the unit tests and the quick sandbox tests
	$(MVN) -Plint clean spotless:check test -Dsandboxes=2 -Dgroups='!sandbox | quick'

test: ## Check format, lint and crds/, and run every test
	$(MVN) -Plint clean spotless:check package -DskipTests
	@mkdir -p target/crds && cp $(GENERATED) target/crds
	@diff -r crds target/crds || { echo "crds/ is out of date. Run: make crds" >&2; exit 1; }
	hack/with-tools hack/reference --check
	@$(MAKE) --no-print-directory --jobs=2 --keep-going in-process-tests end-to-end-tests

# These two run side by side, since the end-to-end tests spend much of their time waiting.
in-process-tests:
	$(MVN) -Dsandboxes=2 surefire:test

end-to-end-tests:
	$(MVN) -Dsandboxes=2 failsafe:integration-test failsafe:verify

test-system: ## Test against real Argo CD, Kubernetes controllers, a registry, a proxy and runc
	CORAL_TOOL_LIST=hack/dist-tools.txt hack/with-tools true
	hack/with-debian-tools hack/with-tools env CORAL_TOOL_LIST=hack/system-tools.txt $(MVN) -Psystem verify

test-live: sandbox-classes ## Onboard and disconnect a scratch cluster of your own: docs/live-test.md
	@$(SANDBOX).live.LiveTrial

demo: sandbox-classes ## Apply samples/ in a sandbox and wait until all are Ready
	@$(SANDBOX).demo.Demo

sandbox: sandbox-classes ## Leave a sandbox running, to try manifests in
	@$(SANDBOX).demo.Playground

bench: ## Run the benchmarks, or some: make bench ONLY=OneClusterBench
	@rm -f target/bench.md
	hack/with-tools env CORAL_TOOL_LIST=hack/bench-tools.txt $(MVN) -Pbench verify $(if $(ONLY),-Dit.test='$(ONLY)')
	@printf '\n| Work | Target | Measured |\n|---|---|---|\n' && sort target/bench.md

dist: build ## Pack the chart, install.yaml, the image and the command line into target/dist: make dist IMAGE=registry/name
	hack/with-tools hack/dist target/dist
	hack/with-tools hack/pack-cli target/dist/kubectl-coral-linux-$$(uname -m).tar.gz
	hack/describe-dist target/dist

crds: ## Refresh crds/ from the API classes, and the reference from crds/
	$(MVN) --quiet clean package -Dmaven.test.skip
	rm -f crds/*.yml
	cp $(GENERATED) crds
	@$(MAKE) --no-print-directory reference

reference: ## Refresh docs/api.md and deploy/schemas/ from crds/
	hack/with-tools hack/reference

format: ## Format the Java code
	$(MVN) --quiet spotless:apply

sandbox-classes:
	@echo "Building the operator and the sandbox"
	@$(MVN) --quiet package -DskipTests dependency:build-classpath
