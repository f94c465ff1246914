package dev.leverage.spark;

import dev.leverage.internal.store.AtomicFile;
import dev.leverage.internal.store.SafeText;
import dev.leverage.internal.task.distributed.ModelBytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** A path on any file system that Spark reaches, as the driver sees it. */
final class StoredFile {
  private final FileSystem system;
  private final Path path;

  StoredFile(SparkSession session, String name) {
    Path given = new Path(name);
    try {
      system = given.getFileSystem(session.sessionState().newHadoopConf());
    } catch (IOException e) {
      throw failure("reach", given, e);
    }
    path = system.makeQualified(given);
  }

  boolean isSameAs(StoredFile other) {
    return path.equals(other.path);
  }

  boolean exists() {
    try {
      return system.exists(path);
    } catch (IOException e) {
      throw failure("reach", path, e);
    }
  }

  /** Removes the folder that a failed write has left, if there is nothing in it. */
  void deleteIfEmpty() {
    try {
      if (system.exists(path) && system.listStatus(path).length == 0) {
        system.delete(path, false);
      }
    } catch (IOException e) {
      // The failure of the write is the one to report.
    }
  }

  /** Refuses a local file that cannot be written. */
  void checkWritable() {
    if (isLocal()) {
      AtomicFile.check(local());
    }
  }

  /** A local file is written whole or not at all, and without Hadoop's checksums beside it. */
  void write(ModelBytes model) {
    if (isLocal()) {
      AtomicFile.write(local(), model::writeTo);
      return;
    }
    try (OutputStream out = system.create(path)) {
      model.writeTo(out);
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  ModelBytes read() {
    try (InputStream in = system.open(path)) {
      return ModelBytes.readFrom(in);
    } catch (IOException e) {
      throw failure("read", path, e);
    }
  }

  private boolean isLocal() {
    return "file".equals(path.toUri().getScheme());
  }

  private java.nio.file.Path local() {
    return java.nio.file.Path.of(path.toUri());
  }

  private static UncheckedIOException failure(String verb, Path path, IOException e) {
    return new UncheckedIOException(
        "cannot " + verb + " " + SafeText.path(path) + ": " + SafeText.cause(e), e);
  }
}
