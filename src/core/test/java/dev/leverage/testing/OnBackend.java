package dev.leverage.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.leverage.Engine;
import dev.leverage.Engines;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;

/** Tests that share one engine on the back end under test, and run again on every other. */
@Tag("backend")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OnBackend {
  protected Engine engine;

  @BeforeAll
  protected final void openEngine() {
    engine = TestBackend.engine();
  }

  @AfterAll
  protected final void closeEngine() {
    engine.close();
  }

  /** Runs on tiles so small that a few dozen points need many, and checks that all is freed. */
  protected static void onTinyTiles(Consumer<Engine> test) {
    Watched watched = new Watched(TestBackend.open()).tiny();
    try (Engine tiled = Engines.on(watched.backend())) {
      test.accept(tiled);
    }
    assertEquals(0, watched.liveBytes());
  }
}
