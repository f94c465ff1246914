package dev.leverage.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The report, written line by line to its file and to the screen, and the figures in it. */
final class KitReport implements AutoCloseable {
  private final PrintStream file;
  private final Consumer<String> screen;
  private final Map<String, Double> figures = new HashMap<>();

  KitReport(Path path, Consumer<String> screen) throws IOException {
    this.screen = screen;
    file = new PrintStream(Files.newOutputStream(path), true, UTF_8);
  }

  void heading(String title) {
    line("");
    line("== " + title);
  }

  /** Writes a line, or keeps the figure from one of the form {@code @name number}. */
  synchronized void line(String text) {
    if (text.matches("@\\S+ \\d+(\\.\\d+)?([eE][-+]?\\d+)?")) {
      int space = text.indexOf(' ');
      figures.put(text.substring(1, space), Double.valueOf(text.substring(space + 1)));
    } else {
      file.println(text);
      screen.accept(text);
    }
  }

  /** The latest figure of this name, or NaN where none was measured. */
  synchronized double figure(String name) {
    return figures.getOrDefault(name, Double.NaN);
  }

  @Override
  public void close() throws IOException {
    file.close();
    if (file.checkError()) {
      throw new IOException("the report could not be written in full");
    }
  }
}
