package dev.leverage.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * {@code SuiteRunner TAG_EXPRESSION [CLASS_NAME_REGEX]}: runs tests, and counts a skip as failure.
 */
public final class SuiteRunner {
  private SuiteRunner() {}

  public static void main(String[] arguments) {
    System.exit(run(arguments[0], arguments.length > 1 ? arguments[1] : ".*Test") ? 0 : 1);
  }

  /** Prints the failures and a summary, and returns whether tests ran and all of them passed. */
  public static boolean run(String tags, String classNames) {
    System.setProperty("leverage.test.noSkips", "true");
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectPackage("dev.leverage"))
                .filters(
                    TagFilter.includeTags(tags),
                    ClassNameFilter.includeClassNamePatterns(classNames))
                .build(),
            listener);
    TestExecutionSummary summary = listener.getSummary();
    summary.printFailuresTo(new PrintWriter(System.out, true, UTF_8), 12);
    long passed = summary.getTestsSucceededCount();
    long failed =
        summary.getTestsFoundCount()
            - passed
            + summary.getContainersFailedCount()
            + summary.getContainersAbortedCount()
            + summary.getContainersSkippedCount();
    System.out.println(
        "tests on "
            + System.getProperty("leverage.test.backend", "cpu")
            + ": "
            + passed
            + " passed, "
            + failed
            + " failed");
    return passed > 0 && failed == 0;
  }
}
