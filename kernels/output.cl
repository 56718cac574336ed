/* Output $n of a program that stores every point. */
typedef $type element$n;
typedef $type$w vector$n;
#define store$n store_$type

