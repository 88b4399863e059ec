package io.lakereplay.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import sun.misc.Signal;

class SignalHandlerRegistrationTest {
  /** The JVM does not use this signal, and its default action is to ignore it. */
  private static final String SIGNAL_NAME = "WINCH";

  @Test
  @Timeout(60)
  void testCloseRestoresPreviousHandler() throws InterruptedException {
    BlockingQueue<String> calls = new LinkedBlockingQueue<>();
    try (var outer =
        new SignalHandlerRegistration(List.of(SIGNAL_NAME), name -> calls.add("outer " + name))) {
      try (var inner =
          new SignalHandlerRegistration(List.of(SIGNAL_NAME), name -> calls.add("inner " + name))) {
        Signal.raise(new Signal(SIGNAL_NAME));
        assertThat(calls.take()).isEqualTo("inner WINCH");
      }
      Signal.raise(new Signal(SIGNAL_NAME));
      assertThat(calls.take()).isEqualTo("outer WINCH");
    }
  }

  /** Replaces the compiler's warning, which {@code -XDignore.symbol.file} disables everywhere. */
  @Test
  void testNoOtherClassUsesInternalJdkApi() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(SignalHandlerRegistration.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("sun..")
        .check(
            new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("io.lakereplay"));
  }
}
