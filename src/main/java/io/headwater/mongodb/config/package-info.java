/** The {@code mongodb.*} settings: the connection string, the captured namespaces and the user's pipeline. */
@NullMarked
package io.headwater.mongodb.config;

import org.jspecify.annotations.NullMarked;
