/** Translates the configs of MongoDB's and Debezium's connectors. */
@NullMarked
package io.headwater.mongodb.translate;

import org.jspecify.annotations.NullMarked;
