package io.coraloperator.waves;

import io.coraloperator.api.Api;

/** How a person approves a change. */
public final class Approvals {
  private Approvals() {}

  public static String command(String namespace, String rollout, String wave, String change) {
    return "To approve it, run: kubectl -n %s annotate --overwrite coralrollout %s %s=%s/%s"
        .formatted(namespace, rollout, Api.APPROVE, wave, change);
  }
}
