package dev.leverage.internal.backend.cuda;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringTokenizer;

/**
 * The libraries of one release of CUDA in one place.
 *
 * @param found the files, each after those that it links
 * @param missing the files without which the bindings do not load
 */
record ToolkitFiles(int release, List<Path> found, List<String> missing) {
  private record Library(String linux, String windows, boolean required) {}

  /** What the bindings link, and what that loads in turn, depending on the minor version. */
  private static List<Library> libraries(int release) {
    int solver = release - 1;
    boolean is13 = release == 13;
    String suffix = release + "0_0.dll";
    return List.of(
        library("cudart", release, is13),
        new Library("libnvJitLink.so." + release, "nvJitLink_" + suffix, false),
        library("cublasLt", release, true),
        library("cublas", release, true),
        library("cusparse", 12, is13),
        library("cusolver", solver, true),
        library("cusolverMg", solver, true),
        new Library(
            "libnvrtc-builtins.so." + release + ".*",
            "nvrtc-builtins64_" + release + "*.dll",
            false),
        new Library("libnvrtc.so." + release, "nvrtc64_" + suffix, true));
  }

  private static Library library(String name, int version, boolean required) {
    return new Library("lib" + name + ".so." + version, name + "64_" + version + ".dll", required);
  }

  /** Looks in these folders. Nothing is found where they hold no library that marks the release. */
  static ToolkitFiles in(List<Path> place, int release, boolean windows) {
    // Both releases call their cuSPARSE 12, and one Python environment may hold both.
    List<Path> folders = new ArrayList<>(place);
    folders.removeIf(folder -> release == 12 && folder.endsWith("cu13/lib"));
    folders.sort(Comparator.comparing(folder -> !folder.endsWith("cu13/lib")));
    List<Path> found = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    boolean marked = false;
    for (Library library : libraries(release)) {
      String name = windows ? library.windows() : library.linux();
      List<Path> files = folders.stream().flatMap(folder -> glob(folder, name).stream()).toList();
      if (!files.isEmpty()) {
        found.add(files.get(0));
        // CUDA 11 has the same names as 12 for cuSOLVER, and 12 the same as 13 for cuSPARSE.
        marked |= name.contains("cublas") || name.contains("nvrtc");
      } else if (library.required()) {
        missing.add(name);
      }
    }
    return new ToolkitFiles(release, marked ? found : List.of(), missing);
  }

  /** The deepest folder that holds all the files, or failing that the last one's. */
  Path location() {
    Path last = found.get(found.size() - 1).resolveSibling("");
    Path common = last;
    for (Path file : found) {
      while (common != null && !file.startsWith(common)) {
        common = common.getParent();
      }
    }
    return common == null || common.getNameCount() < 2 ? last : common;
  }

  String title() {
    return "CUDA " + release + " in " + location();
  }

  /** Loads the files by path. The loader then takes them for the names that the bindings link. */
  Toolkit load() {
    List<Path> own = new ArrayList<>();
    for (Path file : found) {
      try {
        System.load(file.toString());
        own.add(file);
      } catch (UnsatisfiedLinkError e) {
        // These are no JNI libraries, so a copy that another class loader holds serves as well.
        if (!String.valueOf(e.getMessage()).contains("already loaded in another classloader")) {
          throw e;
        }
      }
    }
    return release == 12 ? new Toolkit12() : new Toolkit13(own);
  }

  /** The existing paths under a folder that match each pattern in turn, later versions first. */
  static List<Path> glob(Path folder, String... patterns) {
    List<Path> all = new ArrayList<>();
    for (String pattern : patterns) {
      List<Path> matches = List.of(folder);
      for (var steps = new StringTokenizer(pattern, "/"); steps.hasMoreTokens(); ) {
        String step = steps.nextToken();
        matches = matches.stream().flatMap(match -> children(match, step).stream()).toList();
      }
      all.addAll(matches);
    }
    return all;
  }

  private static List<Path> children(Path folder, String pattern) {
    if (!pattern.contains("*")) {
      return Files.exists(folder.resolve(pattern)) ? List.of(folder.resolve(pattern)) : List.of();
    }
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, pattern)) {
      entries.forEach(children::add);
    } catch (IOException | DirectoryIteratorException e) {
      return List.of(); // a folder that cannot be read holds no usable toolkit
    }
    children.sort(Comparator.reverseOrder());
    return children;
  }
}
