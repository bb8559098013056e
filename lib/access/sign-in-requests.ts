export * from "@/lib/access/single-sign-on";
