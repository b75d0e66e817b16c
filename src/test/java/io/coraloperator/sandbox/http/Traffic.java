package io.coraloperator.sandbox.http;

import io.coraloperator.sandbox.SandboxClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Every call to every simulator passes through here, to be recorded, delayed or disturbed. */
public final class Traffic {
  private final List<Exchange> log = new ArrayList<>();
  private final List<Fault> faults = new CopyOnWriteArrayList<>();
  private volatile Duration lag = Duration.ZERO;
  private volatile Optional<Fault> cutOff = Optional.empty();

  /** A call in the record, which is in order of arrival. */
  public static final class Exchange {
    private final Call call;
    private final Request request;
    private final Instant time = SandboxClock.now();
    private volatile int status;

    private Exchange(Call call, Request request) {
      this.call = call;
      this.request = request;
    }

    public Call call() {
      return call;
    }

    public Request request() {
      return request;
    }

    public Instant time() {
      return time;
    }

    /** The status of the reply; 0 if none has been sent. */
    public int status() {
      return status;
    }

    @Override
    public String toString() {
      return call + " -> " + status;
    }
  }

  /** A place in the record. */
  public record Mark(int position) {
    public static final Mark START = new Mark(0);
  }

  public Response handle(Call call, Request request, Supplier<Response> simulator) {
    if (cutOff.stream().anyMatch(faults::contains)) {
      throw new Server.NoReply();
    }
    var exchange = new Exchange(call, request);
    synchronized (log) {
      log.add(exchange);
    }
    pause(lag);
    var chain = simulator;
    for (var fault : faults) {
      if (fault.strikes(call)) {
        var rest = chain;
        chain = () -> fault.effect.apply(fault, rest);
      }
    }
    var response = chain.get();
    exchange.status = response.status();
    return response;
  }

  /** Delays every call. */
  public void lag(Duration lag) {
    this.lag = lag;
  }

  /** Drops the record, and with it the meaning of earlier marks. */
  public void forget() {
    synchronized (log) {
      log.clear();
    }
  }

  public Mark mark() {
    synchronized (log) {
      return new Mark(log.size());
    }
  }

  public List<Exchange> since(Mark mark) {
    synchronized (log) {
      return List.copyOf(log.subList(mark.position(), log.size()));
    }
  }

  public List<Exchange> since(Mark mark, Predicate<Call> which) {
    return since(mark).stream().filter(exchange -> which.test(exchange.call())).toList();
  }

  public List<Call> calls(Mark since) {
    return since(since).stream().map(Exchange::call).toList();
  }

  public List<Call> writes(Mark since) {
    return calls(since).stream().filter(Call::write).toList();
  }

  /** Starts a fault, as in {@code on(call -> call.write()).skip(2).times(1).dropReply()}. */
  public Selection on(Predicate<Call> which) {
    return new Selection(which);
  }

  /** Until it is closed, calls are neither recorded nor answered, as if their sender were dead. */
  public Fault cutOff() {
    var fault = on(_ -> true).disconnect();
    cutOff = Optional.of(fault);
    return fault;
  }

  /** Ends every fault and the lag. */
  public void calm() {
    faults.forEach(Fault::close);
    lag = Duration.ZERO;
  }

  private static void pause(Duration duration) {
    try {
      if (duration.isPositive()) {
        Thread.sleep(duration);
      }
    } catch (InterruptedException serverClosed) {
      throw new Server.NoReply();
    }
  }

  private interface Effect {
    Response apply(Fault fault, Supplier<Response> simulator);
  }

  /** The calls that a fault strikes: all that match, unless narrowed. */
  public final class Selection {
    private final Predicate<Call> which;
    private int skip;
    private int times = Integer.MAX_VALUE;

    private Selection(Predicate<Call> which) {
      this.which = which;
    }

    public Selection skip(int calls) {
      skip = calls;
      return this;
    }

    public Selection times(int calls) {
      times = calls;
      return this;
    }

    /** Answers in the simulator's place. */
    public Fault answer(Response response) {
      return inject((_, _) -> response);
    }

    /** Lets the call take effect, and closes the connection with no reply. */
    public Fault dropReply() {
      return inject(
          (_, simulator) -> {
            var _ = simulator.get();
            throw new Server.NoReply();
          });
    }

    /** Closes the connection with no effect and no reply. */
    public Fault disconnect() {
      return inject(
          (_, _) -> {
            throw new Server.NoReply();
          });
    }

    /** Holds the call until the fault is closed, then closes the connection with no effect. */
    public Fault hang() {
      return inject(
          (fault, _) -> {
            fault.awaitClose();
            throw new Server.NoReply();
          });
    }

    public Fault delay(Duration duration) {
      return before(() -> pause(duration));
    }

    public Fault before(Runnable hook) {
      return inject(
          (_, simulator) -> {
            hook.run();
            return simulator.get();
          });
    }

    /** Runs the hook once the call has taken effect, before its reply is sent. */
    public Fault after(Runnable hook) {
      return inject(
          (_, simulator) -> {
            var response = simulator.get();
            hook.run();
            return response;
          });
    }

    private Fault inject(Effect effect) {
      var fault = new Fault(this, effect);
      faults.add(fault);
      return fault;
    }
  }

  /** A fault in force, until it is used up or closed. */
  public final class Fault implements AutoCloseable {
    private final Selection selection;
    private final Effect effect;
    private final AtomicInteger matched = new AtomicInteger();
    private final CountDownLatch closed = new CountDownLatch(1);

    private Fault(Selection selection, Effect effect) {
      this.selection = selection;
      this.effect = effect;
    }

    /** How many calls it has struck. */
    public int hits() {
      return Math.clamp((long) matched.get() - selection.skip, 0, selection.times);
    }

    @Override
    public void close() {
      faults.remove(this);
      closed.countDown();
    }

    private boolean strikes(Call call) {
      if (!selection.which.test(call)) {
        return false;
      }
      int index = matched.getAndIncrement() - selection.skip;
      return index >= 0 && index < selection.times;
    }

    private void awaitClose() {
      try {
        closed.await();
      } catch (InterruptedException serverClosed) {
        throw new Server.NoReply();
      }
    }
  }
}
