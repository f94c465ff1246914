package dev.leverage.internal.backend;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.bytedeco.javacpp.ClassProperties;
import org.bytedeco.javacpp.Loader;

/**
 * Lets the bindings find their native libraries on the module path. These come in jars of their
 * own, which differ by platform, so no module can require them. On the class path the bindings need
 * no help, and nothing here has an effect.
 */
public final class NativeJars {
  private NativeJars() {}

  /**
   * Unpacks the natives of JavaCPP and of one of its bindings into JavaCPP's cache, and adds their
   * folders to those that it searches. It sees them by itself where --add-modules has named them.
   */
  public static synchronized void unpackJavaCpp(Class<?> binding) {
    if (!isOnModulePath()) {
      return;
    }
    String platform = Loader.Detector.getPlatform();
    for (Class<?> type : List.of(Loader.class, binding)) {
      String owner = type.getModule().getName();
      String name = owner + "." + platform.replace('-', '.');
      if (ModuleLayer.boot().findModule(name).isEmpty()) {
        String folder = "!/" + owner.replace('.', '/') + "/" + platform + "/";
        find(name)
            .flatMap(ModuleReference::location)
            .ifPresent(jar -> preload(type, "jar:" + jar + folder));
      }
    }
  }

  private static void preload(Class<?> binding, String source) {
    try {
      File folder = Loader.cacheResource(URI.create(source).toURL());
      Properties settings = Loader.loadProperties();
      settings.merge("platform.linkpath", folder.getPath(), (a, b) -> b + File.pathSeparator + a);
      // JavaCPP gives OpenBLAS a second name, and the renamed copy lands beside the binding that
      // links it only if it is taken from the jar.
      ClassProperties properties = Loader.loadProperties(binding, settings, true);
      String unpacked = folder.toURI().toString();
      for (String library : properties.get("platform.preload")) {
        for (URL url : Loader.findLibrary(null, properties, library)) {
          // An earlier run leaves links in the folder, which are not in the jar.
          if (url.toString().startsWith(unpacked)
              && !Files.isSymbolicLink(Path.of(URI.create("file:" + url.getPath())))) {
            URL inJar = URI.create(url.toString().replace(unpacked, source)).toURL();
            Loader.loadLibrary(binding, new URL[] {inJar}, library);
            break;
          }
        }
      }
    } catch (IOException e) {
      throw new LinkageError("cannot unpack " + source + ": " + e, e);
    }
  }

  /**
   * Has JavaCPP take this file for the library of this name, such as cudart@.13, and seek no other.
   */
  public static void adopt(Path file, String name) {
    try {
      Loader.loadLibrary(Loader.class, new URL[] {file.toUri().toURL()}, name);
    } catch (IOException e) {
      throw new LinkageError("cannot load " + file + ": " + e, e);
    }
  }

  /** Unpacks JCuda's natives into a folder, as JCuda would if it could see them. */
  public static void unpackJCuda(Path folder) {
    if (!isOnModulePath()) {
      return;
    }
    Stream.of("jcuda.natives", "jcublas.natives", "jcusolver.natives")
        .flatMap(name -> find(name).stream())
        .forEach(module -> unpackLibraries(module, folder));
  }

  private static void unpackLibraries(ModuleReference module, Path folder) {
    try (ModuleReader jar = module.open();
        Stream<String> entries = jar.list()) {
      for (String entry : entries.filter(name -> name.matches("lib/[^/]+")).toList()) {
        try (InputStream in = jar.open(entry).orElseThrow()) {
          Files.copy(in, folder.resolve(entry.substring("lib/".length())));
        }
      }
    } catch (IOException e) {
      throw new LinkageError("cannot unpack " + module.descriptor().name() + ": " + e, e);
    }
  }

  /** Whether this library was loaded as a module. */
  public static boolean isOnModulePath() {
    return NativeJars.class.getModule().isNamed();
  }

  /** A module on the module path, whether or not the JVM has resolved it. */
  private static Optional<ModuleReference> find(String name) {
    String path = System.getProperty("jdk.module.path", "");
    Path[] entries =
        Stream.of(path.split(File.pathSeparator))
            .filter(s -> !s.isEmpty())
            .map(Path::of)
            .toArray(Path[]::new);
    return ModuleFinder.of(entries).find(name);
  }
}
