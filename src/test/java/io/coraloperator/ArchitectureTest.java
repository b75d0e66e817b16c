package io.coraloperator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.Duration;

@AnalyzeClasses(packages = "io.coraloperator", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
  @ArchTest
  static final ArchRule IMPORTS_POINT_DOWN =
      layeredArchitecture()
          .consideringOnlyDependenciesInLayers()
          .withOptionalLayers(true)
          .layer("api")
          .definedBy("io.coraloperator.api..")
          .layer("claims")
          .definedBy("io.coraloperator.claims..")
          .layer("engine")
          .definedBy("io.coraloperator.engine..")
          .layer("target")
          .definedBy("io.coraloperator.target..")
          .layer("helm")
          .definedBy("io.coraloperator.helm..")
          .layer("aws")
          .definedBy("io.coraloperator.aws..")
          .layer("azure")
          .definedBy("io.coraloperator.azure..")
          .layer("oci")
          .definedBy("io.coraloperator.oci..")
          .layer("cluster")
          .definedBy("io.coraloperator.cluster..")
          .layer("account")
          .definedBy("io.coraloperator.account..")
          .layer("agent")
          .definedBy("io.coraloperator.agent..")
          .layer("addon")
          .definedBy("io.coraloperator.addon..")
          .layer("nodepool")
          .definedBy("io.coraloperator.nodepool..")
          .whereLayer("api")
          .mayNotAccessAnyLayer()
          .whereLayer("claims")
          .mayOnlyAccessLayers("api")
          .whereLayer("engine")
          .mayOnlyAccessLayers("api", "claims")
          .whereLayer("target")
          .mayOnlyAccessLayers("api", "engine")
          .whereLayer("helm")
          .mayOnlyAccessLayers("api", "engine", "target")
          .whereLayer("aws")
          .mayOnlyAccessLayers("api", "engine", "target")
          .whereLayer("azure")
          .mayOnlyAccessLayers("api", "engine", "target")
          .whereLayer("oci")
          .mayOnlyAccessLayers("api", "engine", "target")
          .whereLayer("account")
          .mayNotBeAccessedByAnyLayer()
          .whereLayer("agent")
          .mayNotBeAccessedByAnyLayer()
          .whereLayer("addon")
          .mayNotBeAccessedByAnyLayer()
          .whereLayer("nodepool")
          .mayNotBeAccessedByAnyLayer();

  @ArchTest static final ArchRule AWS_SDK = confined("software.amazon..", "aws");
  @ArchTest static final ArchRule AZURE_SDK = confined("com.azure..", "azure");
  @ArchTest static final ArchRule OCI_SDK = confined("com.oracle..", "oci");

  @ArchTest
  static final ArchRule NOTHING_SLEEPS =
      noClasses()
          .should()
          .callMethod(Thread.class, "sleep", long.class)
          .orShould()
          .callMethod(Thread.class, "sleep", Duration.class);

  @ArchTest
  static final ArchRule ONLY_HELM_IS_RUN =
      noClasses()
          .that()
          .doNotHaveSimpleName("HelmProcess")
          .should()
          .dependOnClassesThat()
          .areAssignableTo(ProcessBuilder.class);

  private static ArchRule confined(String sdk, String home) {
    return noClasses()
        .that()
        .resideOutsideOfPackage("io.coraloperator." + home + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(sdk);
  }
}
