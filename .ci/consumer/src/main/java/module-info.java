/** A user's programs, which know only the library's public API. */
@org.jspecify.annotations.NullMarked
module consumer {
  requires dev.leverage;
}
