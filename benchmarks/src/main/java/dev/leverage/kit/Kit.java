package dev.leverage.kit;

import dev.leverage.BackendKind;
import dev.leverage.testing.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code gpu-kit/run}: decides which steps run, in the order of their worth. */
@Command(
    name = "gpu-kit/run",
    sortOptions = false,
    description = "Tests and times Leverage on this host, and writes a report as it goes.")
public final class Kit implements Callable<Integer> {
  private static final String TESTS = "(backend | gpu) & !slow";
  private static final String LIGHT_TESTS = "backend & !gpu & !slow & !heavy";

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description =
          "cuda, opencl or cpu. The default, auto, is CUDA, and then OpenCL if it has a GPU.")
  private BackendKind backend = BackendKind.AUTO;

  @Option(
      names = "--quick",
      description = "The light tests and small sizes, to try the kit itself.")
  private boolean quick;

  @Option(
      names = "--sanitizer",
      arity = "0..1",
      fallbackValue = "memcheck",
      paramLabel = "TOOL",
      description =
          "Only run the light CUDA tests, under compute-sanitizer: memcheck (the default), racecheck, initcheck or synccheck.")
  private @Nullable String sanitizer;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "The time for everything (default: 8).")
  private double minutes = 8;

  @Option(names = "--python", paramLabel = "FILE", description = "The Python that has PyTorch.")
  private @Nullable String python;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "The report (default: ${DEFAULT-VALUE}).")
  private Path reportFile = Path.of("gpu-kit-report.txt");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  private CommandSpec spec;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Kit())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (e, command, parsed) -> {
                  System.err.println("gpu-kit: " + e);
                  return 1;
                })
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    BackendKind first = backend == BackendKind.AUTO ? BackendKind.CUDA : backend;
    if (!(minutes >= 1 && minutes <= 1440)) {
      throw new CommandLine.ParameterException(spec.commandLine(), "--minutes is from 1 to 1440");
    }
    if (sanitizer != null && first != BackendKind.CUDA) {
      throw new CommandLine.ParameterException(spec.commandLine(), "--sanitizer is for CUDA");
    }
    Path kit = Path.of(System.getProperty("leverage.kit"));
    Consumer<String> screen = System.out::println;
    try (KitReport report = new KitReport(reportFile, screen);
        Steps steps = new Steps(report, minutes * 60, quick)) {
      report.line(
          "Leverage GPU kit, revision " + Files.readString(kit.resolve("revision")).strip());
      report.line(
          Instant.now().truncatedTo(ChronoUnit.SECONDS)
              + ", options: "
              + spec.commandLine().getParseResult().originalArgs());
      Optional<Torch> torch = Torch.find(python, steps.scratch());
      torch.ifPresent(found -> steps.lookForCudaIn(found.site()));

      boolean usable = steps.java("The host", 0.1, first, Survey.class, backend.toString());
      if (usable && sanitizer != null) {
        sanitize(steps, sanitizer);
      } else if (usable) {
        measure(steps, report, first, torch, kit);
      }
      if (sanitizer == null) {
        Targets.state(report, first);
        if (!Double.isNaN(report.figure("openclGpu"))) {
          test(steps, BackendKind.OPENCL, 0.3);
          steps.java("Stages on opencl", 0.08, BackendKind.OPENCL, Stages.class);
        }
      }
      boolean passed = steps.summarise();
      System.out.println("The report is " + reportFile.toAbsolutePath());
      return passed ? 0 : 1;
    }
  }

  private void measure(
      Steps steps, KitReport report, BackendKind kind, Optional<Torch> torch, Path kit)
      throws InterruptedException {
    test(steps, kind, 0.35);
    Path problem = steps.scratch().resolve("problems");
    steps.java("Stages on " + kind, 0.2, kind, Stages.class, problem.toString());
    steps.java("Batches on " + kind, 0.1, kind, Batches.class, problem.toString());
    steps.java("A large chain on " + kind, 0.15, kind, Chain.class, "" + report.figure("rate"));
    steps.java(
        "A mixed chain on " + kind,
        0.3,
        kind,
        Chain.class,
        "" + report.figure("mixedRate"),
        "mixed");
    if (kind != BackendKind.OPENCL && torch.isPresent() && Files.exists(problem)) {
      String script = kit.resolve("torch_peer.py").toString();
      steps.run(
          "PyTorch",
          0.2,
          List.of(torch.get().python(), "-u", script, kind.toString(), problem.toString()));
    } else {
      report.heading("PyTorch");
      report.line(
          "not measured: "
              + (torch.isEmpty()
                  ? "no Python with PyTorch was found (--python)"
                  : "there is no run on CUDA or the CPU to compare with"));
    }
    steps.java("Many points on " + kind, 0.25, kind, ManyPoints.class);
    steps.java("Other operations on " + kind, 0.15, kind, Operations.class);
    steps.java("Several devices on " + kind, 0.15, kind, SeveralDevices.class);
  }

  private void test(Steps steps, BackendKind kind, double share) throws InterruptedException {
    String tags = quick ? LIGHT_TESTS : kind == BackendKind.CUDA ? TESTS : "backend & !gpu & !slow";
    steps.java("Tests on " + kind, share, kind, SuiteRunner.class, tags);
  }

  private static void sanitize(Steps steps, String sanitizer) throws InterruptedException {
    Path usual =
        Path.of(
            System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"),
            "bin",
            "compute-sanitizer");
    List<String> command = new ArrayList<>();
    command.add(Files.isExecutable(usual) ? usual.toString() : "compute-sanitizer");
    // Some tests make calls fail on purpose, and the back end checks every status itself.
    command.addAll(
        List.of("--tool", sanitizer, "--error-exitcode", "1", "--report-api-errors", "no"));
    command.addAll(steps.javaCommand(1, BackendKind.CUDA, SuiteRunner.class, LIGHT_TESTS));
    steps.run("Tests on cuda under " + sanitizer, 1, command);
  }
}
