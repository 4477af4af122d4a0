/** The {@code neo4j.*} settings: the server, the credentials, and the selections that define tables. */
@NullMarked
package io.headwater.neo4j.config;

import org.jspecify.annotations.NullMarked;
