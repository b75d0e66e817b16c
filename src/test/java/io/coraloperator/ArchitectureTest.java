package io.coraloperator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.cluster.ClusterId;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** Holds the layout that docs/architecture.md describes. */
@AnalyzeClasses(packages = "io.coraloperator", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
  private static final String ROOT = "io.coraloperator.";
  private static final List<String> CLOUDS = List.of("cloud.aws", "cloud.azure", "cloud.oci");
  private static final String BASE = "api support plan yaml coral";
  private static final String CLOUD = BASE + " kube helm cloud";
  private static final String KIND = CLOUD + " claims waves operator fleet";

  /** Each part, and the parts that it may use. */
  private static final Map<String, String> USES =
      Map.ofEntries(
          Map.entry("support", ""),
          Map.entry("api", "support"),
          Map.entry("claims", "api"),
          Map.entry("coral", "api support"),
          Map.entry("plan", "api support"),
          Map.entry("yaml", "api support plan"),
          Map.entry("schema", BASE),
          Map.entry("preview", KIND + " schema"),
          Map.entry("cli", CLOUD + " schema agent addon cloud.aws cloud.azure cloud.oci"),
          Map.entry("kube", BASE),
          Map.entry("helm", BASE + " kube"),
          Map.entry("cloud", BASE + " kube helm"),
          Map.entry("cloud.aws", CLOUD),
          Map.entry("cloud.azure", CLOUD),
          Map.entry("cloud.oci", CLOUD),
          Map.entry("waves", "api support plan"),
          Map.entry("operator", BASE + " claims waves"),
          Map.entry("fleet", CLOUD + " claims waves operator"),
          Map.entry("account", KIND),
          Map.entry("rollout", KIND),
          Map.entry("agent", KIND),
          Map.entry("addon", KIND),
          Map.entry("nodepool", KIND));

  @ArchTest
  static void eachPartUsesOnlyThoseBelowIt(JavaClasses classes) {
    assertThat(classes.stream().map(ArchitectureTest::partOf).distinct())
        .containsExactlyInAnyOrderElementsOf(USES.keySet());
    assertThat(
            classes.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(
                    use -> {
                      String from = partOf(use.getOriginClass());
                      return !List.of((from + " " + USES.get(from)).split(" ", -1))
                          .contains(partOf(use.getTargetClass()));
                    })
                .map(
                    use ->
                        use.getOriginClass().getName() + " uses " + use.getTargetClass().getName())
                .distinct())
        .isEmpty();
  }

  @ArchTest static final ArchRule AWS_SDK = confined("software.amazon..", "cloud.aws");
  @ArchTest static final ArchRule AZURE_SDK = confined("com.azure..", "cloud.azure");
  @ArchTest static final ArchRule OCI_SDK = confined("com.oracle..", "cloud.oci");

  @ArchTest
  static final ArchRule THE_OPERATOR_SDK_STAYS_IN_THE_CONTROLLERS =
      noClasses()
          .that()
          .resideOutsideOfPackage(ROOT + "operator..")
          .and()
          .haveSimpleNameNotEndingWith("Reconciler")
          .should()
          .dependOnClassesThat()
          .resideInAPackage("io.javaoperatorsdk..");

  @ArchTest
  static final ArchRule STEPS_NEED_NO_FRAMEWORK =
      noClasses()
          .that()
          .resideInAnyPackage(ROOT + "plan", ROOT + "claims", ROOT + "waves")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage("io.quarkus..", "jakarta..", "io.fabric8.kubernetes.client..");

  @ArchTest
  static final ArchRule ONLY_A_CLOUD_NAMES_ITSELF =
      noClasses()
          .that()
          .resideOutsideOfPackages(
              ROOT + "api..", ROOT + "cloud.aws..", ROOT + "cloud.azure..", ROOT + "cloud.oci..")
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(ClusterId.Eks.class, ClusterId.Aks.class, ClusterId.Oke.class);

  @ArchTest
  static final ArchRule ONLY_THE_OPERATOR_KNOWS_THE_MODE =
      noClasses()
          .that()
          .resideOutsideOfPackages(ROOT + "api..", ROOT + "operator..")
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(Lifecycle.Mode.class)
          .orShould()
          .callMethodWhere(named("planning"));

  /** A step that waits returns, so the SDKs' pollers and waiters are never used. */
  @ArchTest
  static final ArchRule NOTHING_WAITS_OUT_AN_OPERATION =
      noClasses()
          .should()
          .callMethodWhere(
              named(
                  "sleep|waiter|getWaiters|newWaiters|getSyncPoller|waitForCompletion|waitUntil(Ready|Condition)"))
          .orShould()
          .dependOnClassesThat()
          .resideInAnyPackage("..waiters..", "..waiter..", "com.azure.core.util.polling..");

  @ArchTest
  static final ArchRule TIME_COMES_FROM_THE_CLOCK =
      noClasses()
          .that()
          .doNotHaveSimpleName("WallClock")
          .and()
          .resideOutsideOfPackages(ROOT + "helm.program", ROOT + "cli..")
          .should()
          .callMethod(Instant.class, "now")
          .orShould()
          .callMethod(InstantSource.class, "system")
          .orShould()
          .callMethod(System.class, "currentTimeMillis");

  @ArchTest
  static final ArchRule ONLY_HELM_IS_RUN =
      noClasses()
          .that()
          .doNotHaveSimpleName("HelmProcess")
          .and()
          .haveNameNotMatching(ROOT + "cli.input.Kustomize")
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(ProcessBuilder.class);

  private static String partOf(JavaClass type) {
    String name = type.getPackageName().substring(ROOT.length());
    return CLOUDS.stream().filter(name::startsWith).findFirst().orElse(name.split("[.]", 2)[0]);
  }

  private static DescribedPredicate<JavaMethodCall> named(String pattern) {
    return DescribedPredicate.describe("named " + pattern, call -> call.getName().matches(pattern));
  }

  private static ArchRule confined(String sdk, String home) {
    return noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + home + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(sdk);
  }
}
