package io.coraloperator.scenario;

import io.coraloperator.scenario.rights.Rights;
import org.junit.jupiter.api.Test;

/** The life of add-ons, within the rights that deploy/rights asks for. */
class AddonRightsTest extends AddonTest {
  @Test
  void aManagedAddonAndACoreService() {
    var start = traffic.mark();

    remove(
        ready(
            addon(
                "ebs",
                "managed: {name: aws-ebs-csi-driver, version: default, configuration: {controller: {replicaCount: 1}}}")));
    Rights.assertEnough(traffic, start, "aws", "cluster", "add-ons");

    remove(
        ready(
            service(
                "logs", "fluentBit: {logGroup: {retentionDays: 30}}, role: {policy: Managed}")));
    Rights.assertEnough(traffic, start, "aws", "cluster", "add-ons", "log-groups");
  }
}
