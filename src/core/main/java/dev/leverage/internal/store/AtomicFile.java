package dev.leverage.internal.store;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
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
  /** Produces a file's bytes. It need not flush the stream, and must not close it. */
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
        Files.delete(Files.createFile(draftBeside(target)));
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
        try (OutputStream out = Files.newOutputStream(path, WRITE, APPEND)) {
          fill(out, body);
        }
        return;
      }
      Path draft = draftBeside(target);
      try (FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE)) {
        copyAccess(target, draft);
        fill(Channels.newOutputStream(channel), body);
        // Otherwise a crash could leave the new name on data that never reached the disk.
        channel.force(false);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(failure(path, e), e);
    }
  }

  private static void fill(OutputStream file, Body body) throws IOException {
    try {
      OutputStream out = new BufferedOutputStream(file, 1 << 16);
      body.writeTo(out);
      out.flush();
    } catch (UncheckedIOException e) {
      IOException cause = e.getCause();
      throw cause == null ? new IOException(e) : cause;
    }
  }

  private static String failure(Path path, IOException e) {
    return "cannot write " + SafeText.path(path) + ": " + SafeText.cause(e);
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

  /** The name of a temporary file, which Java removes on SIGINT or SIGTERM. */
  private static Path draftBeside(Path target) {
    String id = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path draft = target.resolveSibling(".leverage-" + id + ".tmp");
    draft.toFile().deleteOnExit();
    return draft;
  }

  private static void copyAccess(Path from, Path to) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    if (view == null || !Files.exists(from)) {
      return;
    }
    PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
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
}
