/** The records of Debezium's connector and of MongoDB's own. */
@NullMarked
package io.headwater.mongodb.layout;

import org.jspecify.annotations.NullMarked;
