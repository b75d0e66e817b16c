package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogsAndObjectsTest extends AddonTest {
  @Test
  void fluentBitAndFargateShareALogGroupThatOutlivesThem() {
    String first = aws.addServiceRole("allowed-first", "eks-fargate-pods");
    String second = aws.addServiceRole("allowed-second", "eks-fargate-pods");
    String key = "arn:aws:kms:eu-west-1:%s:key/abc".formatted(aws.id());
    String stream = "arn:aws:logs:eu-west-1:%s:destination:audit".formatted(aws.id());
    try (var logs = aws.logs()) {
      // moto takes a destination to exist if a log group has its name.
      logs.createLogGroup(r -> r.logGroupName("audit"));
      var nodes =
          ready(
              service(
                  "nodes",
                  "fluentBit: {logGroup: {retentionDays: 30, kmsKeyArn: '%s', subscription: {destinationArn: '%s', filterPattern: ERROR}}}"
                      .formatted(key, stream)));
      var fargate =
          ready(
              addon(
                  "fargate",
                  "fargateLogging: {executionRoleArns: ['%s'], parsers: \"[PARSER]\\r\\n    Name json\\r\\n\"}"
                      .formatted(first)));
      var group = logs.describeLogGroups(r -> r.logGroupNamePrefix("prod")).logGroups().getFirst();
      assertThat(List.of(group.logGroupName(), group.retentionInDays(), group.kmsKeyId()))
          .containsExactly("prod", 30, key);
      assertThat(
              logs.describeSubscriptionFilters(r -> r.logGroupName("prod"))
                  .subscriptionFilters()
                  .getFirst()
                  .filterPattern())
          .isEqualTo("ERROR");
      assertThat(inlinePolicies(roleName(nodes))).contains("log-group:prod:*");
      assertThat(inlinePolicies("allowed-first")).contains("log-group:prod:*");
      var config = target.object("v1", "ConfigMap", "aws-observability", "aws-logging");
      assertThat(config.at("/data/output.conf").asText())
          .contains("region eu-west-1", "log_group_name prod", "log_stream_prefix fargate");
      assertThat(config.at("/data/parsers.conf").asText()).isEqualTo("[PARSER]\n    Name json\n");
      assertThat(
              target
                  .object("v1", "Namespace", "", "aws-observability")
                  .at("/metadata/labels/aws-observability")
                  .asText())
          .isEqualTo("enabled");
      assertSettled(nodes, fargate);
      assertStalled(
          fargate.edit("spec: {fargateLogging: {logGroup: {retentionDays: 7}}}"),
          "AlreadyClaimed",
          "fluent-bit");
      fargate.edit("spec: {fargateLogging: {logGroup: null}}");

      // Release 0.1.0 had the roles in status alone.
      target.kubectl(
          "annotate", "namespace", "aws-observability", "coral-operator.io/execution-roles-");
      reconcile(fargate);
      fargate.editStatus("status: null");
      ready(
          fargate.edit(
              "spec: {role: {policy: Managed}, fargateLogging: {executionRoleArns: ['%s'], parsers: null}}"
                  .formatted(second)));
      assertThat(policyNames("allowed-first")).isEmpty();
      assertThat(iam.listAttachedRolePolicies(r -> r.roleName("allowed-second")).attachedPolicies())
          .hasSize(1);
      assertThat(config.at("/data").has("parsers.conf")).isFalse();
      ready(nodes.edit("spec: {fluentBit: {logGroup: {retentionDays: 0, subscription: null}}}"));
      assertThat(
              logs.describeLogGroups(r -> r.logGroupNamePrefix("prod"))
                  .logGroups()
                  .getFirst()
                  .retentionInDays())
          .isNull();
      assertThat(
              logs.describeSubscriptionFilters(r -> r.logGroupName("prod")).subscriptionFilters())
          .isEmpty();

      assertStalled(
          fargate.edit("spec: {fargateLogging: {logGroup: {name: 'a#b'}}}"), "InvalidSpec", "no #");
      logs.createLogGroup(r -> r.logGroupName("theirs"));
      assertStalled(
          fargate.edit("spec: {fargateLogging: {logGroup: {name: theirs}}}"),
          "ForeignObject",
          "logGroup.existing");
      ready(fargate.edit("spec: {fargateLogging: {logGroup: {existing: true}}}"));
      remove(nodes);
      remove(fargate);
      assertThat(config.exists()).isFalse();
      assertThat(iam.listPolicies(r -> r.scope("Local")).policies()).isEmpty();
      assertThat(roles()).containsExactlyInAnyOrder("allowed-first", "allowed-second");
      assertThat(logs.describeLogGroups().logGroups()).hasSize(3);
    }
  }

  @Test
  void priorityClassesAndMappingsFollowTheManifestOnAnyCluster() {
    kubeconfigSecret("plain", leaseTarget());
    clusterResource("plain", "kubeconfigSecretRef: {name: plain}");
    var misfit =
        addon("misfit", "mode: Plan, managed: {name: coredns}")
            .edit("spec: {clusterRef: {name: plain}}");
    assertStalled(misfit, "UnsupportedCloud", "has no clusterResourceId");
    ready(
        addon("elsewhere", "suspend: true, priorityClasses: {low: {value: 1}}")
            .edit("spec: {suspend: false, clusterRef: {name: plain}}"));

    var theirs =
        target.apply(
            "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: theirs}, value: 5}");
    var classes =
        addon(
            "classes",
            "priorityClasses: {high: {value: 100}, low: {value: 1}, theirs: {value: 5}}");
    assertStalled(classes, "ForeignObject", "PriorityClass theirs", "spec.adopt");
    ready(classes.edit("spec: {adopt: true, priorityClasses: {high: {value: 200}, low: null}}"));
    var high = target.object("scheduling.k8s.io/v1", "PriorityClass", "", "high");
    assertThat(high.at("/value").asInt()).isEqualTo(200);
    assertThat(target.object("scheduling.k8s.io/v1", "PriorityClass", "", "low").exists())
        .isFalse();

    var names =
        ready(
            addon(
                "names",
                "serviceDnsMappings: {db: {targetDns: DB.example.com, targetPort: 5432}}"));
    var service = target.object("v1", "Service", "default", "db");
    assertThat(service.at("/spec/externalName").asText()).isEqualTo("db.example.com");
    assertSettled(classes, names);
    var second =
        addon("other-names", "serviceDnsMappings: {cache: {targetDns: cache.example.com}}");
    assertStalled(second, "AlreadyClaimed", "Merge the entries");
    remove(second);
    remove(classes);
    remove(names);
    assertThat(List.of(high.exists(), service.exists(), theirs.exists()))
        .containsExactly(false, false, true);
  }

  @Test
  void theSchemaRefusesInASentence() {
    Map.of(
            "adopt: true", "set exactly one of",
            "fluentBit: {}, externalDns: {}", "set exactly one of",
            "managed: {name: coredns}, values: {a: b}", "only for a service that has a chart",
            "managed: {name: coredns, version: newest}", "version must be default, latest",
            "fluentBit: {logGroup: {retentionDays: 2}}", "retentionDays must be one of",
            "fluentBit: {}, fargate: {executionRoleArn: 'arn:aws:iam::123456789012:role/x', subnetIds: [a]}",
                "can run on Fargate")
        .forEach(
            (spec, message) ->
                assertThatThrownBy(() -> addon("bad", "suspend: true, " + spec))
                    .hasMessageContaining(message));
    var dns = addon("dns", "suspend: true, externalDns: {}");
    assertThatThrownBy(() -> dns.edit("spec: {externalDns: null, fluentBit: {}}"))
        .hasMessageContaining("cannot change");
    assertThatThrownBy(() -> dns.edit("spec: {release: {namespace: dns}}"))
        .hasMessageContaining("release cannot change");
    var managed = addon("managed", "suspend: true, managed: {name: coredns}");
    assertThatThrownBy(() -> managed.edit("spec: {managed: {name: vpc-cni}}"))
        .hasMessageContaining("name cannot change");
  }

  @Test
  void aFunctionThatLogsMayNotInvokeIsGivenItsCure() {
    var function = "arn:aws:lambda:eu-west-1:%s:function:ship".formatted(aws.id());
    assertStalled(
        service(
            "logs",
            "fluentBit: {logGroup: {subscription: {destinationArn: '%s'}}}".formatted(function)),
        "CloudRejected",
        "aws lambda add-permission --function-name " + function);
  }
}
