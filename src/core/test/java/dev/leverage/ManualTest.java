package dev.leverage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Fork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's examples run, and its links lead somewhere. */
class ManualTest {
  @TempDir Path folder;

  private static String javaBlock(String page) throws IOException {
    Matcher block =
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of(page)));
    assertTrue(block.find(), page);
    return block.group(1);
  }

  private String run(String source) throws IOException {
    Path file = Files.writeString(folder.resolve("Example.java"), source);
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return Fork.command(
            List.of(java, "-cp", System.getProperty("java.class.path"), file.toString()), Map.of())
        .succeeded()
        .out()
        .strip();
  }

  @Test
  void theReadmeExampleRuns() throws IOException {
    assertEquals("true", run(javaBlock("README.md")));
  }

  @Test
  void theLibraryPageRuns() throws IOException {
    String source =
        """
        import dev.leverage.*;
        import java.util.*;

        class Example {
          public static void main(String[] arguments) {
            double[][] rows = dev.leverage.testing.Cases.normal(100, 2, 1);
            double[] y = Arrays.stream(rows).mapToDouble(row -> row[0]).toArray();
            Points queries = Points.of(Arrays.copyOf(rows, 5));
            CALLS
            System.out.println("done");
          }
        }
        """;
    assertEquals("done", run(source.replace("CALLS", javaBlock("docs/library.md"))));
  }

  @Test
  void linksLeadToFiles() throws IOException {
    Pattern link = Pattern.compile("]\\(([\\w./-]+)[#)]");
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      for (Path page :
          Stream.concat(docs, Stream.of(Path.of("README.md")))
              .filter(p -> p.toString().endsWith(".md"))
              .toList()) {
        link.matcher(Files.readString(page))
            .results()
            .forEach(
                target ->
                    assertTrue(
                        Files.exists(page.resolveSibling(target.group(1))),
                        page + ": " + target.group(1)));
      }
    }
  }
}
