package dev.leverage.testing;

import dev.leverage.BackendKind;
import dev.leverage.Engine;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Uses a back end from two class loaders in one process, as Spark and notebooks do. */
public final class SecondLoader {
  private SecondLoader() {}

  /** Takes the back end's name. */
  public static void main(String[] arguments) throws Exception {
    work(arguments[0]);
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(new File(entry).toURI().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      loader
          .loadClass(SecondLoader.class.getName())
          .getMethod("work", String.class)
          .invoke(null, arguments[0]);
    }
    work(arguments[0]);
  }

  public static void work(String backend) {
    try (Engine engine = Engine.open(BackendKind.valueOf(backend))) {
      Cases.checkChain(engine, 33);
    }
  }
}
