package dev.leverage.internal.backend;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives JCuda and JOCL a folder of their own to unpack into. They use fixed names in
 * java.io.tmpdir, where two processes can race, and Java refuses a file that another class loader
 * has loaded.
 */
public final class NativeFolder {
  private static final String PROPERTY = "java.io.tmpdir";

  private NativeFolder() {}

  /**
   * Initialises classes that load their natives. They take the folder from nothing but the
   * property.
   *
   * @param unpack puts files into the folder first
   */
  @SuppressWarnings("LockOnNonEnclosingClassLiteral") // each class loader has its own NativeFolder
  public static void load(Consumer<Path> unpack, Class<?>... bindings) {
    synchronized (System.class) { // a lock that every class loader shares
      String shared = System.getProperty(PROPERTY);
      try {
        Path own = Files.createTempDirectory(Path.of(shared), "leverage-");
        own.toFile().deleteOnExit();
        System.setProperty(PROPERTY, own.toString());
        try {
          unpack.accept(own);
          for (Class<?> binding : bindings) {
            Class.forName(binding.getName(), true, binding.getClassLoader());
          }
        } finally {
          System.setProperty(PROPERTY, shared);
          deleteLibraries(own);
        }
      } catch (IOException | ClassNotFoundException e) {
        throw new LinkageError("cannot unpack native libraries into " + shared + ": " + e, e);
      }
    }
  }

  /**
   * A loaded library needs its file only on Windows. Another thread's temporary file is left alone.
   */
  private static void deleteLibraries(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      files
          .map(Path::toFile)
          .filter(file -> file.getName().matches("(lib)?J.*\\.(so|dll|dylib)") && !file.delete())
          .forEach(File::deleteOnExit);
    }
  }
}
