export * from "@/components/config/scopes";
