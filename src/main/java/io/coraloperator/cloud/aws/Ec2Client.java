package io.coraloperator.cloud.aws;

import java.util.List;

/** The two calls that are made to EC2, for which the SDK's client would add 27 MB. */
public interface Ec2Client {
  /** A subnet, and its availability zone by name and by id. */
  record Subnet(String id, String zone, String zoneId) {}

  /** Fails with the exceptions that the SDK's clients throw. */
  List<Subnet> describeSubnets(List<String> ids);

  /** The regions that the account has enabled. */
  List<String> describeRegions();
}
