package io.lakereplay.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/**
 * Replaces the JVM's handlers for some signals, until it is closed. The JDK has no other API for
 * this than {@link Signal}, which the module {@code jdk.unsupported} exports for that reason.
 */
final class SignalHandlerRegistration implements AutoCloseable {
  private final Map<Signal, SignalHandler> previousHandlers = new HashMap<>();

  /** {@code handler} receives the signal's name, such as INT, on a new thread. */
  SignalHandlerRegistration(List<String> signalNames, Consumer<String> handler) {
    for (String signalName : signalNames) {
      Signal signal = new Signal(signalName);
      previousHandlers.put(signal, Signal.handle(signal, unused -> handler.accept(signalName)));
    }
  }

  @Override
  public void close() {
    previousHandlers.forEach(Signal::handle);
  }
}
