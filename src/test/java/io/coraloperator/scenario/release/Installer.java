package io.coraloperator.scenario.release;

import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Lazy;
import io.coraloperator.sandbox.kube.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;

/** A program that may have made a release before the operator came. */
enum Installer {
  HELM_4(false, "helm"),
  HELM_3(true, "helm"),
  TERRAFORM(true, "terraform-provider-helm_v2.17.0_x5"),
  FLUX_WITH_HELM_3(true, "helm-controller"),
  FLUX(false, "helm-controller");

  private static final Lazy<Path> HELM_3_PROGRAM =
      new Lazy<>(
          () ->
              Uncheck.get(
                  () -> {
                    var find =
                        new ProcessBuilder("hack/with-tools", "sh", "-c", "command -v helm")
                            .redirectError(ProcessBuilder.Redirect.INHERIT);
                    find.environment().put("CORAL_TOOL_LIST", "hack/helm3-tools.txt");
                    return Path.of(find.start().inputReader().readAllAsString().strip());
                  }));

  final boolean clientSide;
  private final String fieldManager;

  Installer(boolean clientSide, String fieldManager) {
    this.clientSide = clientSide;
    this.fieldManager = fieldManager;
  }

  /** Runs the helm that it has built in. */
  void helm(Target target, String... arguments) {
    target.run(clientSide ? HELM_3_PROGRAM.get() : Path.of("helm"), arguments);
  }

  /** Gives the fields of a release's objects the name under which this program writes them. */
  void sign(Target target, Supplier<List<ObjectId>> objects) {
    if (fieldManager.equals("helm")) {
      return;
    }
    for (var id : objects.get()) {
      var object = target.object(id.apiVersion(), id.kind(), id.namespace(), id.name());
      object.edit(
          "{\"metadata\": {\"managedFields\": %s}}"
              .formatted(
                  object
                      .at("/metadata/managedFields")
                      .toString()
                      .replace("\"manager\":\"helm\"", "\"manager\":\"" + fieldManager + "\"")));
    }
  }
}
