/**
 * The back end for NVIDIA GPUs. Depends on {@code backend} and {@code backend.gpu}, and is the only
 * package that imports JCuda or JavaCPP's CUDA bindings.
 */
@NullMarked
package dev.leverage.internal.backend.cuda;

import org.jspecify.annotations.NullMarked;
