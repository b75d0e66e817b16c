package io.coraloperator.sandbox.kube;

import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.util.List;
import java.util.stream.Stream;

/**
 * The real controller manager and scheduler. Only the node is played: it reports the status of its
 * pods.
 */
public final class RealControllers implements AutoCloseable {
  private static final String CONTROLLERS =
      "deployment,replicaset,daemonset,statefulset,job,garbagecollector,namespace,serviceaccount,clusterrole-aggregation";

  private final Loop node = new Loop();
  private final List<Child> programs;

  RealControllers(ApiServer server, Kubelet kubelet, Workspace workspace) {
    new KubeObject(server, "v1", "Node", "", Kubelet.NODE)
        .editStatus("status: {allocatable: {cpu: '64', memory: 256Gi, pods: '110'}}");
    programs =
        Stream.of(
                List.of("kube-controller-manager", "--controllers=" + CONTROLLERS),
                List.of("kube-scheduler"))
            .map(
                program ->
                    new Child(
                        Stream.concat(
                                program.stream(),
                                Stream.of(
                                    "--kubeconfig=" + server.kubeconfigFile(),
                                    "--leader-elect=false",
                                    "--secure-port=0"))
                            .toList(),
                        Child.THRIFTY_GO,
                        workspace.path(program.getFirst() + ".log")))
            .toList();
    node.start(
        server,
        List.of(
            "/api/v1/pods",
            "/api/v1/secrets",
            "/api/v1/configmaps",
            "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"),
        () -> {
          for (var pod :
              server
                  .client()
                  .pods()
                  .inAnyNamespace()
                  .withField("spec.nodeName", Kubelet.NODE)
                  .list()
                  .getItems()) {
            if (pod.isMarkedForDeletion()) {
              kubelet.finish(pod);
            } else {
              kubelet.run(pod);
            }
          }
          return true;
        });
  }

  @Override
  public void close() {
    programs.forEach(Child::close);
    node.close();
  }
}
