package io.coraloperator.api;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a rollout needs to know of a member's spec. Every field is gated unless it is listed here.
 *
 * @param subject members with the same one move and halt together
 * @param version the chart and its version, or an add-on's exact version
 * @param apart JSON pointers of the fields that are not gated, or that count as Helm values
 * @param versionField the pointer of the field that {@code version} stands for
 * @param immediate those of gated fields whose present value needs no wave
 * @param busyIsHealthy whether others keep it at work in the ordinary course, as an autoscaler does
 *     a pool
 */
public record Gated(
    String subject,
    Optional<String> version,
    List<ValuesSource> sources,
    List<String> apart,
    String versionField,
    List<String> immediate,
    boolean busyIsHealthy) {
  public Gated {
    apart =
        Stream.concat(
                apart.stream(),
                Stream.of(
                    "/mode", "/suspend", "/deletionPolicy", "/interval", "/clusterRef", "/adopt"))
            .toList();
  }
}
