# Every target installs the tools that it needs, through hack/with-tools.
MVN := hack/with-tools mvn
GENERATED := target/kubernetes/*.coral-operator.io-v1.yml
# The sandbox is test code, so it runs on the test class path.
SANDBOX = hack/with-tools java @hack/sandbox.jvm-flags \
	-cp target/test-classes:target/classes:"$$(cat target/test-classpath.txt)" \
	io.coraloperator.sandbox.demo

.PHONY: help build check test demo sandbox bench dist crds reference format sandbox-classes

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 11

build: ## Build target/quarkus-app/quarkus-run.jar
	$(MVN) --quiet package -Dmaven.test.skip

check: ## Check format and lint, and run the tests that need no API server
	$(MVN) -Plint clean spotless:check test -DleftOut=sandbox,end-to-end

test: ## Check format, lint and crds/, and run every test
	$(MVN) -Plint clean spotless:check package -Dsandboxes=2
	@mkdir -p target/crds && cp $(GENERATED) target/crds
	@diff -r crds target/crds || { echo "crds/ is out of date. Run: make crds" >&2; exit 1; }
	hack/with-tools hack/reference --check
	$(MVN) -Dsandboxes=3 failsafe:integration-test failsafe:verify

demo: sandbox-classes ## Apply samples/ in a sandbox and wait until all are Ready
	@$(SANDBOX).Demo

sandbox: sandbox-classes ## Leave a sandbox running, to try manifests in
	@$(SANDBOX).Playground

bench: ## Run the benchmarks, or some: make bench ONLY=OneClusterBench
	@rm -f target/bench.md
	hack/with-tools env CORAL_TOOL_LIST=hack/bench-tools.txt $(MVN) -Pbench verify $(if $(ONLY),-Dit.test='$(ONLY)')
	@printf '\n| Work | Target | Measured |\n|---|---|---|\n' && sort target/bench.md

dist: build ## Pack the chart, install.yaml and the image into target/dist: make dist IMAGE=registry/name
	hack/with-tools hack/dist target/dist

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
