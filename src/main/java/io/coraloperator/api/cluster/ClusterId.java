package io.coraloperator.api.cluster;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster's id in its cloud. {@code toString} gives it in the cloud's own form. */
public sealed interface ClusterId {
  // The API server checks these same expressions at kubectl apply.
  String EKS =
      "arn:(aws[a-z-]*):eks:([a-z0-9-]+):([0-9]{12}):cluster/([0-9A-Za-z][A-Za-z0-9_-]{0,99})";
  String AKS =
      "(?i:/subscriptions/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/resourceGroups/([-_.()\\p{L}\\p{N}]{0,89}[-_()\\p{L}\\p{N}])/providers/Microsoft[.]ContainerService/managedClusters/([a-z0-9][a-z0-9_-]{0,62})/?)";

  String OKE =
      "(?i:ocid1[.]cluster[.]([a-z0-9]{1,10})[.]([a-z0-9][a-z0-9-]{0,39})[.][a-z0-9]{1,128})";

  /** EKS, AKS or OKE. */
  String service();

  /** Equal for two ids of the same cluster. */
  String key();

  static ClusterId parse(String text) {
    Matcher eks = Pattern.compile(EKS).matcher(text.strip());
    if (eks.matches()) {
      return new Eks(eks.group(1), eks.group(2), eks.group(3), eks.group(4));
    }
    Matcher aks = Pattern.compile(AKS).matcher(text.strip());
    if (aks.matches()) {
      return new Aks(aks.group(1).toLowerCase(Locale.ROOT), aks.group(2), aks.group(3));
    }
    Matcher oke = Pattern.compile(OKE).matcher(text.strip().toLowerCase(Locale.ROOT));
    if (oke.matches()) {
      return new Oke(oke.group(), oke.group(1), oke.group(2));
    }
    throw new IllegalArgumentException("not the id of a cluster: " + text);
  }

  /** An EKS cluster's ARN. */
  record Eks(String partition, String region, String account, String name) implements ClusterId {
    @Override
    public String service() {
      return "EKS";
    }

    @Override
    public String key() {
      return toString();
    }

    @Override
    public String toString() {
      return "arn:%s:eks:%s:%s:cluster/%s".formatted(partition, region, account, name);
    }
  }

  /** An OKE cluster's OCID. Its region is a name such as eu-frankfurt-1, or a key such as iad. */
  record Oke(String ocid, String realm, String region) implements ClusterId {
    @Override
    public String service() {
      return "OKE";
    }

    @Override
    public String key() {
      return ocid;
    }

    @Override
    public String toString() {
      return ocid;
    }
  }

  /** An AKS cluster's resource id. */
  record Aks(String subscription, String resourceGroup, String name) implements ClusterId {
    @Override
    public String service() {
      return "AKS";
    }

    @Override
    public String key() {
      return toString().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
      return "/subscriptions/%s/resourceGroups/%s/providers/Microsoft.ContainerService/managedClusters/%s"
          .formatted(subscription, resourceGroup, name);
    }
  }
}
