/** Reads certificates and private keys from files on the worker, as PEM or as key stores. */
@NullMarked
package io.headwater.config.tls;

import org.jspecify.annotations.NullMarked;
