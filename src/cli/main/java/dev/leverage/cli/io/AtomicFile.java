package dev.leverage.cli.io;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Writes a file whole or not at all, by renaming a finished draft over it. */
public final class AtomicFile {
  private static final int BUFFER = 1 << 16;

  /** Produces a file's bytes. It need not flush or close the stream. */
  @FunctionalInterface
  public interface Body {
    /** Writes the whole content. */
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /**
   * Checks that {@link #write} can be expected to succeed, and changes nothing.
   *
   * @throws IllegalArgumentException if not
   */
  public static void check(Path path) {
    try {
      if (Files.isDirectory(path)) {
        throw new IOException("it is a directory");
      }
      if (Files.exists(path) && !Files.isWritable(path)) {
        throw new IOException("permission denied");
      }
      Path target = replaceable(path);
      if (target != null) {
        try (Draft draft = new Draft(target)) {
          draft.open().close();
        }
      } else if (!Files.exists(path)) {
        throw new NoSuchFileException(path.toString());
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(failure(path, e), e);
    }
  }

  /**
   * Writes a file. If the body throws or the process is told to stop, an existing file stays as it
   * was and no other is left. Symbolic links are followed and permissions kept. A device or a pipe,
   * which cannot be replaced, is written directly.
   *
   * @throws UncheckedIOException if the write fails
   */
  public static void write(Path path, Body body) {
    try {
      Path target = replaceable(path);
      if (target == null) {
        fill(Files.newOutputStream(path, WRITE, APPEND), body);
        return;
      }
      try (Draft draft = new Draft(target)) {
        fill(draft.open(), body);
        draft.commit();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(failure(path, e), e);
    }
  }

  private static void fill(OutputStream file, Body body) throws IOException {
    try (OutputStream out = new BufferedOutputStream(file, BUFFER)) {
      body.writeTo(out);
    } catch (UncheckedIOException e) {
      IOException cause = e.getCause();
      throw cause == null ? new IOException(e) : cause;
    }
  }

  private static String failure(Path path, IOException e) {
    return "cannot write " + Messages.path(path) + ": " + Messages.cause(e);
  }

  /**
   * The regular file, present or not, at the end of the path's links, or null for anything else.
   */
  private static @Nullable Path replaceable(Path path) throws IOException {
    Path at = path.toAbsolutePath();
    for (int links = 0; links < 40; links++) {
      Path parent = at.getParent();
      Path directory = parent == null ? at : parent.toRealPath();
      // An open descriptor, such as /dev/stderr, belongs to the shell even if it is a file.
      if (directory.startsWith("/proc") || directory.startsWith("/dev/fd")) {
        return null;
      }
      if (!Files.isSymbolicLink(at)) {
        try {
          return Files.readAttributes(at, BasicFileAttributes.class).isRegularFile() ? at : null;
        } catch (NoSuchFileException e) {
          return at;
        }
      }
      at = directory.resolve(Files.readSymbolicLink(at));
    }
    throw new IOException("too many levels of symbolic links");
  }

  /** A temporary file beside the target, with a shutdown hook to remove it on SIGINT or SIGTERM. */
  private static final class Draft implements AutoCloseable, Runnable {
    private final Path target;
    private final Path path;
    private final Thread hook = new Thread(this, "leverage-discard-draft");
    private boolean discarded;

    Draft(Path target) throws IOException {
      this.target = target;
      path =
          target.resolveSibling(
              ".leverage-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
      try {
        Runtime.getRuntime().addShutdownHook(hook);
      } catch (IllegalStateException stopping) {
        throw new IOException("interrupted", stopping);
      }
    }

    synchronized OutputStream open() throws IOException {
      checkWanted();
      OutputStream out = Files.newOutputStream(path, CREATE_NEW, WRITE);
      try {
        inheritAccess();
      } catch (IOException e) {
        out.close();
        throw e;
      }
      return out;
    }

    private void inheritAccess() throws IOException {
      PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
      if (view == null || !Files.exists(target)) {
        return;
      }
      PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
      if (!old.permissions().equals(view.readAttributes().permissions())) {
        view.setPermissions(old.permissions());
      }
      try {
        view.setGroup(old.group());
        view.setOwner(old.owner());
      } catch (IOException notAllowed) {
        // Only root may give a file away. For others it becomes their own, as a new file would.
      }
    }

    void commit() throws IOException {
      // Otherwise a crash could leave the new name on data that never reached the disk.
      try (FileChannel channel = FileChannel.open(path, WRITE)) {
        channel.force(false);
      }
      synchronized (this) {
        checkWanted();
        Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
      }
    }

    private void checkWanted() throws IOException {
      if (discarded) {
        throw new IOException("interrupted");
      }
    }

    @Override
    public synchronized void run() {
      discarded = true;
      path.toFile().delete();
    }

    @Override
    public void close() {
      run();
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException stopping) {
        // The hook is running already, and does the same.
      }
    }
  }
}
