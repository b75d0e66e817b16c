package io.coraloperator.cli.discover;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.aws.Aws;
import io.coraloperator.cloud.azure.Azure;
import io.coraloperator.cloud.oci.Oci;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.kube.Targets;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxySettings;
import io.coraloperator.support.Trust;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Has a subcommand for each cloud, with that cloud's usual flags. */
@Command(
    name = "discover",
    header = "Writes manifests that adopt the clusters which exist.",
    synopsisSubcommandLabel = "CLOUD",
    description =
        "It signs in as you, only reads, and needs no management cluster. Exits with 1 if there was anything that it could not read or express.",
    footer = {
      "  kubectl coral discover aws --region eu-west-1,us-east-1 --out fleet",
      "  kubectl coral discover azure --tag env=prod --out fleet",
      "  kubectl coral discover oci --all-regions --out fleet"
    })
public final class DiscoverCommand {
  private static final String ALL_REGIONS = "Looks in every region that is enabled.";

  private final Terminal terminal;

  public DiscoverCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(
      name = "aws",
      header = "Finds EKS clusters.",
      footer = "  kubectl coral discover aws --profile prod --all-regions --out fleet -n fleet")
  int aws(
      @Mixin DiscoverOptions options,
      @Option(names = "--all-regions", description = ALL_REGIONS) boolean allRegions,
      @Option(names = "--profile", paramLabel = "NAME", description = "A profile of the AWS CLI.")
          @Nullable String profile) {
    return run(Aws::new, options, options.search(allRegions, List.of(), profile));
  }

  @Command(
      name = "azure",
      header = "Finds AKS clusters.",
      footer = "  az login && kubectl coral discover azure --subscription Production --out fleet")
  int azure(
      @Mixin DiscoverOptions options,
      @Option(
              names = "--subscription",
              split = ",",
              paramLabel = "ID|NAME",
              description = "The subscriptions to look in. By default all.")
          @Nullable List<String> subscriptions) {
    return run(
        Azure::new,
        options,
        options.search(false, requireNonNullElse(subscriptions, List.of()), null));
  }

  @Command(
      name = "oci",
      header = "Finds OKE clusters.",
      footer = "  kubectl coral discover oci --compartment ocid1.compartment.oc1..aaaa --out fleet")
  int oci(
      @Mixin DiscoverOptions options,
      @Option(names = "--all-regions", description = ALL_REGIONS) boolean allRegions,
      @Option(
              names = "--compartment",
              split = ",",
              paramLabel = "OCID",
              description = "The compartments to look in. By default all.")
          @Nullable List<String> compartments,
      @Option(names = "--profile", paramLabel = "NAME", description = "A profile of ~/.oci/config.")
          @Nullable String profile) {
    return run(
        Oci::new,
        options,
        options.search(allRegions, requireNonNullElse(compartments, List.of()), profile));
  }

  private int run(
      BiFunction<Egress, CloudTraffic, Cloud> open, DiscoverOptions options, Search search) {
    var tree = new Tree(options.out, options.namespace());
    terminal.progress("Signing in");
    var egress =
        new Egress(
            new Trust(Search.variable("CORAL_CA_FILE").map(Path::of)),
            ProxySettings.from(System.getenv()));
    Cloud cloud =
        open.apply(egress, new CloudTraffic(new SimpleMeterRegistry(), InstantSource.system()));
    DiscoveryReport report =
        new Discovery(cloud, Patiently.get(() -> cloud.survey(search)), options, tree, terminal)
            .run(Targets.standalone(egress));
    terminal.endProgress();
    if (options.output.json()) {
      terminal.printJson(report);
    } else {
      report.print(terminal);
    }
    return report.gaps().isEmpty() ? 0 : 1;
  }
}
