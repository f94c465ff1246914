package dev.leverage.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leverage.Points;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.stream.Stream;

/** The high-precision tables in src/test/resources/reference. */
public final class Reference {
  private Reference() {}

  /** The rows of a table of numbers. */
  public static double[][] table(String name) {
    try (InputStream in = Reference.class.getResourceAsStream("/reference/" + name + ".csv")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .skip(1)
          .map(
              line ->
                  Stream.of(line.replace("inf", "Infinity").split(",", -1))
                      .mapToDouble(Double::parseDouble)
                      .toArray())
          .toArray(double[][]::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Points points() {
    return Points.of(
        Stream.of(table("points")).map(row -> Arrays.copyOf(row, 2)).toArray(double[][]::new));
  }

  public static double[] weights() {
    return Stream.of(table("points")).mapToDouble(row -> row[2]).toArray();
  }

  /**
   * {@link #points} with a third coordinate that no kernel sees, so that the repeated row is not
   * merged.
   */
  public static Points distinctPoints() {
    double[][] rows = table("points");
    return Points.of(
        Plain.matrix(rows.length, 3, (i, c) -> c < 2 ? rows[(int) i][(int) c] : i * 1e-200));
  }
}
