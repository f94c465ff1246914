package dev.leverage.internal.backend.cuda;

/** Undoes one native call. As a resource, its own failure does not hide an earlier one. */
interface Release extends AutoCloseable {
  @Override
  void close();
}
