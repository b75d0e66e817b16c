package io.coraloperator.waves;

import static java.util.stream.Collectors.toSet;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A fleet in memory: the real {@link Membership} and {@link Decision}, with clusters that only have
 * inputs and a health. An input whose value starts with "bad" breaks the cluster that runs it.
 */
final class Model {
  static final Duration TICK = Duration.ofSeconds(20);

  final List<Resource> resources = new ArrayList<>();
  RolloutSpec spec;
  Set<String> approvals = Set.of();
  Set<String> admitted = Set.of();
  Instant now = Instant.parse("2027-01-04T12:00:00Z");
  Decision decision;

  final class Resource {
    final String cluster;
    final String subject;
    String env;
    Map<String, String> declared = Map.of(Digests.VERSION, "1");
    Map<String, String> running = declared;
    Optional<RolloutRecord> record = Optional.empty();
    long generation = 1;
    boolean suspended;
    boolean installed = true;

    /** Overrides what its inputs would give. */
    Optional<Health> trouble = Optional.empty();

    /** How many reconciles a change takes. */
    int slowness = 1;

    int busyFor;

    private Resource(String cluster, String subject, String env) {
      this.cluster = cluster;
      this.subject = subject;
      this.env = env;
    }

    void declare(String input, String value) {
      var next = new HashMap<>(declared);
      next.compute(input, (_, _) -> value.isEmpty() ? null : value);
      declare(next);
    }

    void declare(Map<String, String> inputs) {
      declared = inputs;
      generation++;
    }

    String version() {
      return running.get(Digests.VERSION);
    }

    String change() {
      return record.orElseThrow().change().id();
    }

    State state() {
      return record.orElseThrow().state();
    }

    Hold hold() {
      return decision.holds().get(uid());
    }

    Health health() {
      return trouble.orElse(
          busyFor > 0
              ? Health.BUSY
              : running.values().stream().anyMatch(value -> value.startsWith("bad"))
                  ? Health.UNHEALTHY
                  : Health.HEALTHY);
    }

    /** The part before any step runs, after which the operator may crash. */
    RolloutRecord begin() {
      var inputs =
          new RolloutRecord.Inputs(
              generation, null, Digests.of(declared).toString(), declared.get(Digests.VERSION));
      return new Membership("fleet", now)
          .begin(
              record,
              new Membership.Sighting(
                  subject,
                  inputs,
                  "",
                  _ -> declared.toString(),
                  Optional.of(waveByLabels()),
                  () ->
                      health() == Health.UNREACHABLE
                          ? new Read.Failed<>(new Problem(Reason.CLUSTER_UNREACHABLE, ""))
                          : new Read.Found<>(installed)),
              new Membership.Permit() {
                @Override
                public boolean admits(String change) {
                  return admitted.contains(Admission.of(uid(), change).toString());
                }

                @Override
                public boolean admitsRevert(String change) {
                  return admitted.contains(Admission.of(uid(), change).asRevert().toString());
                }

                @Override
                public boolean halts(Digests present) {
                  return false;
                }
              });
    }

    void reconcile() {
      if (suspended) {
        return;
      }
      var begun = begin();
      if (health() != Health.UNREACHABLE) {
        busyFor = Math.max(0, busyFor - 1);
        if (begun.state() != State.WAITING && !running.equals(declared)) {
          running = declared;
          busyFor = slowness;
        }
      }
      record =
          Optional.of(
              new Membership("fleet", now)
                  .end(
                      begun,
                      Optional.of(health()),
                      running.equals(declared) && health() == Health.HEALTHY,
                      "",
                      Optional.of(named(wave(begun)).soakTime())));
    }

    Member asMember() {
      return new Member(
          uid(),
          "CoralCluster " + cluster,
          cluster,
          subject,
          record.map(this::wave).orElseGet(this::waveByLabels),
          suspended,
          record.filter(known -> known.inputs().generation() == generation).isPresent(),
          record,
          health().toString());
    }

    String waveByLabels() {
      return spec.waveOf(Map.of("env", env)).name();
    }

    private String wave(RolloutRecord known) {
      return spec.waveOf(known.keptWave(), Map.of("env", env)).name();
    }

    private String uid() {
      return cluster + subject;
    }
  }

  /**
   * Each wave is its name, which is also the label env that it selects, and then its other fields
   * as YAML.
   */
  Model(String... waves) {
    spec =
        new RolloutSpec(
            "30s",
            false,
            Stream.of(waves)
                .map(
                    wave -> {
                      var name = StringUtils.substringBefore(wave, ",");
                      var fields =
                          KubeObject.documents(
                                  "{name: %1$s, selector: {matchLabels: {env: %1$s}}, soak: 0s, approval: Automatic, %2$s}"
                                      .formatted(name, StringUtils.substringAfter(wave, ",")))
                              .getFirst();
                      return Json.MAPPER.convertValue(fields, Wave.class);
                    })
                .toList());
  }

  Resource add(String env) {
    return add(env, env + "-" + resources.size(), "agent");
  }

  Resource add(String env, String cluster, String subject) {
    resources.add(new Resource(cluster, subject, env));
    return resources.getLast();
  }

  List<Resource> add(String env, int count) {
    return IntStream.range(0, count).mapToObj(_ -> add(env)).toList();
  }

  /** Lets all that have been added join, and get through their soak. */
  Model settled() {
    tick();
    now = now.plus(Duration.ofDays(7));
    tick();
    return this;
  }

  void commit(String input, String value) {
    resources.forEach(resource -> resource.declare(input, value));
  }

  List<Member> members() {
    return resources.stream().map(Resource::asMember).toList();
  }

  void decide(List<Member> seen) {
    decision =
        Decision.of(
            new Decision.Rules(
                spec,
                approvals,
                admitted,
                resources.stream().map(Resource::waveByLabels).collect(toSet())),
            seen,
            now);
    admitted = Set.copyOf(decision.admitted());
  }

  void tick() {
    resources.forEach(Resource::reconcile);
    decide(members());
    now = now.plus(TICK);
  }

  void minutes(int minutes) {
    IntStream.range(0, minutes * 3).forEach(_ -> tick());
  }

  boolean isHalted() {
    return decision.subjects().values().stream()
        .flatMap(List::stream)
        .anyMatch(WaveMembers::isHalted);
  }

  Wave named(String name) {
    return spec.waveOf(Optional.of(name), Map.of());
  }
}
