package dev.leverage.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command that ran in this process. */
record Cli(int status, String out, String err) {
  /** Runs a command. Each string is split at spaces; anything else is one argument. */
  static Cli run(Object... arguments) {
    String[] words =
        Stream.of(arguments)
            .flatMap(
                a -> a instanceof String s ? Stream.of(s.split(" ", -1)) : Stream.of(a.toString()))
            .toArray(String[]::new);
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
    try {
      int status = Main.run(words);
      return new Cli(
          status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  /** Writes a file of lines. */
  static Path file(Path folder, String name, String... lines) {
    try {
      return Files.write(folder.resolve(name), List.of(lines));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a table with no header. */
  static Path file(Path folder, String name, double[][] rows) {
    return file(
        folder,
        name,
        Stream.of(rows)
            .map(
                row ->
                    Arrays.stream(row).mapToObj(Double::toString).collect(Collectors.joining(",")))
            .toArray(String[]::new));
  }

  String header() {
    assertEquals(0, status, err);
    return out.lines().findFirst().orElseThrow();
  }

  /** The cells of a column of the output, after checking the status. */
  List<String> cells(String name) {
    int index = List.of(header().split(",", -1)).indexOf(name);
    assertTrue(index >= 0, out);
    return out.lines().skip(1).map(line -> line.split(",", -1)[index]).toList();
  }

  double[] column(String name) {
    return cells(name).stream().mapToDouble(Double::parseDouble).toArray();
  }

  /** Expects each part on standard error. */
  Cli said(String... parts) {
    for (String part : parts) {
      assertTrue(err.contains(part), err);
    }
    return this;
  }

  /** Expects this status, no result, no stack trace, and each part in the message. */
  void failed(int expected, String... parts) {
    assertEquals(expected, status, err);
    assertEquals("", out);
    assertFalse(err.contains("\tat "), err);
    said(parts);
  }
}
