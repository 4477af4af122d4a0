/** The {@code mongodb.*} settings: the connection string, the captured namespaces and the user's pipeline. */
package io.headwater.mongodb.config;
