package io.coraloperator.scenario.nodepool;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A user, the autoscaler, Coral and the operator take turns in a seeded order, before and after a
 * real disconnect. Each move also says what it must lead to, and after every reconcile the cloud
 * has to agree. Set -Dseed to try another order.
 */
class OwnershipPropertyTest extends PoolTest {
  private static final long SEED = Long.getLong("seed", 5);
  private static final int MOVES = Integer.getInteger("moves", 30);

  private final Random random = new Random(SEED);
  private final List<String> history = new ArrayList<>();
  private boolean coral = true;

  @ParameterizedTest
  @EnumSource
  void noReconcileUndoesAnothersChangeAndEveryEditTakesEffect(Rig.Cloud cloud) {
    open(cloud, leaseTarget());
    connectCoral();
    var pools = List.of(new Model("fixed", cloud, false), new Model("scaled", cloud, true));
    play(pools, 2 * MOVES);

    // So that the disconnect has something to put back, whatever the seed.
    pools.forEach(Model::lowerMinimum);
    pools.forEach(Model::removeNodes);
    history.add("disconnect");
    cluster.confirmRemoval().edit("spec: {agent: null}");
    // A pool may be reconciled between any two steps of the disconnect.
    await(
        "the disconnect",
        () -> {
          pools.forEach(pool -> reconcile(pool.resource));
          return !cluster.finalizers().contains("coral-operator.io/connection");
        });
    coral = false;
    pools.forEach(Model::disconnected);
    play(pools, MOVES / 3);
  }

  private void play(List<Model> pools, int moves) {
    for (int made = 0; made < moves; ) {
      var possible = pools.get(random.nextInt(pools.size())).moves;
      if (possible.get(random.nextInt(possible.size())).getAsBoolean()) {
        made++;
      }
    }
    pools.forEach(Model::reconcile);
  }

  /** From {@code least} to {@code most}, but not {@code except}. */
  private int other(int least, int most, int except) {
    return random
        .ints(least, most + 1)
        .filter(number -> number != except)
        .findFirst()
        .orElseThrow();
  }

  /** One pool's manifest, and what its cloud must show. A move that does not apply gives false. */
  private final class Model {
    final List<BooleanSupplier> moves =
        List.of(
            this::editLabel,
            this::editLabel,
            this::editSize,
            this::editMinimum,
            this::editMaximum,
            this::editKind,
            this::autoscale,
            this::autoscale,
            this::lowerMinimum,
            this::lowerMinimum,
            this::removeNodes,
            this::removeNodes,
            this::switchOff,
            this::loseStatus,
            this::reconcile);
    final KubeObject resource;
    private final String name;
    private final Rig.Cloud cloud;

    private boolean autoscaled;

    /** The declared minimum, or the fixed size. */
    private int least = 4;

    private int most = 12;
    private int label;

    private int size = least;
    private Integer lowered;

    /** Coral's tags, which outlast a lowering that an edit has raised. */
    private Map<String, String> coralsTags = Map.of();

    private int tagged;
    private boolean off;

    Model(String name, Rig.Cloud cloud, boolean autoscaled) {
      this.name = name;
      this.cloud = cloud;
      this.autoscaled = autoscaled;
      resource =
          ready(
              declare(
                  name,
                  "labels: {edit: '0'}, "
                      + (autoscaled ? "autoscaling: {minimum: 4, maximum: 12}" : "size: 4")));
    }

    /** Another party may move between the operator's read and its write. */
    boolean editLabel() {
      label++;
      var race = traffic.on(rig::updates).times(1).before(this::moveUnseen);
      edit("labels: {edit: '%d'}".formatted(label));
      assertThat(race.hits()).isOne();
      return true;
    }

    private void moveUnseen() {
      if (!autoscale()) {
        removeNodes();
      }
    }

    boolean editSize() {
      if (autoscaled) {
        return edit("size: " + random.nextInt(1, 15));
      }
      declareLeast(8);
      size = least;
      return edit("size: " + least);
    }

    boolean editMinimum() {
      if (!autoscaled) {
        return false;
      }
      declareLeast(most);
      size = Math.max(size, least);
      return edit("autoscaling: {minimum: %d}".formatted(least));
    }

    boolean editMaximum() {
      if (!autoscaled) {
        return false;
      }
      most = other(Math.max(least, 3), 16 + least, most);
      size = keepsExcess() ? size : Math.min(size, most);
      return edit("autoscaling: {maximum: %d}".formatted(most));
    }

    boolean editKind() {
      autoscaled = !autoscaled;
      off = false;
      declareLeast(8);
      most = 12;
      size = autoscaled ? Math.clamp(size, least, most) : least;
      return edit(
          autoscaled
              ? "autoscaling: {minimum: %d, maximum: 12}".formatted(least)
              : "autoscaling: null, size: " + least);
    }

    boolean autoscale() {
      return autoscaled && !off && moveSize("the autoscaler", random.nextInt(minimum(), most + 1));
    }

    boolean removeNodes() {
      // On OKE the minimum is the autoscaler's, and holds though the pool does not show it.
      int floor = hasBounds() || (autoscaled && !off) ? minimum() : 0;
      return coral && size > floor && moveSize("Coral", random.nextInt(floor, size));
    }

    boolean lowerMinimum() {
      if (!coral || !hasBounds() || minimum() == 0) {
        return false;
      }
      lowered = random.nextInt(minimum());
      rig.lower(name, least, lowered);
      coralsTags = rig.loweringTags(least, lowered);
      tagged = lowered;
      return note("Coral lowers the minimum to " + lowered);
    }

    boolean switchOff() {
      if (!(coral && autoscaled && !off && rig instanceof AksRig aks)) {
        return false;
      }
      off = true;
      aks.switchAutoscalerOff(name);
      return note("Coral switches the autoscaler off");
    }

    boolean loseStatus() {
      resource.editStatus("status: null");
      note("status is lost");
      return reconcile();
    }

    /** With nothing edited, a reconcile has nothing to write. */
    boolean reconcile() {
      var mark = traffic.mark();
      note("a reconcile");
      OwnershipPropertyTest.this.reconcile(resource);
      check();
      assertThat(cloudWrites(mark))
          .as(this::story)
          .noneMatch(call -> call.subject().contains(name));
      return true;
    }

    void disconnected() {
      size = autoscaled ? Math.clamp(size, least, keepsExcess() ? Integer.MAX_VALUE : most) : least;
      lowered = null;
      coralsTags = Map.of();
      off = false;
      check();
    }

    private void declareLeast(int atMost) {
      least = other(1, atMost, least);
      lowered = null;
      if (least <= tagged) {
        coralsTags = Map.of();
      }
    }

    /** One edit in four loses the reply to its first write. */
    private boolean edit(String spec) {
      int lost = random.nextInt(4) == 0 ? 1 : 0;
      note("the user sets " + spec + (lost == 1 ? ", and a reply is lost" : ""));
      try (var _ = traffic.on(call -> rig.owns(call) && call.write()).times(lost).dropReply()) {
        resource.edit("spec: {%s}".formatted(spec));
        check();
      }
      return true;
    }

    private boolean moveSize(String who, int to) {
      size = to;
      rig.moveSize(name, to);
      return note(who + " moves the size to " + to);
    }

    private void check() {
      awaitReady(resource);
      var seen = seen(name);
      assertThat(sizes(name))
          .as(this::story)
          .containsExactly(
              size,
              hasBounds() ? minimum() : null,
              hasBounds() ? (autoscaled ? most : least) : null);
      assertThat(seen.labels()).as(this::story).containsEntry("edit", "" + label);
      var corals = new HashMap<>(seen.tags());
      corals.keySet().removeIf(key -> !key.startsWith("coral.zoorik.com"));
      assertThat(corals).as(this::story).isEqualTo(coralsTags);
    }

    private boolean hasBounds() {
      return switch (cloud) {
        case AKS -> autoscaled && !off;
        case EKS -> true;
        case OKE -> false;
      };
    }

    /** AKS's autoscaler removes no node for the sake of a lowered maximum. */
    private boolean keepsExcess() {
      return cloud == Rig.Cloud.AKS && hasBounds();
    }

    private int minimum() {
      return requireNonNullElse(lowered, least);
    }

    private boolean note(String move) {
      return history.add(name + ": " + move);
    }

    private String story() {
      return "Seed %d:\n%s\n".formatted(SEED, String.join("\n", history));
    }
  }
}
